"""Reads a stand-in through the public API."""

import oloproof


def read(service, experiment="v1", **options):
    return oloproof.read_source(service.name, **service.options(experiment) | options)


def values(run, criterion="quality"):
    return {case: value for name, case, value in run.table.iter_rows() if name == criterion}


def fill(service, cases, experiment="v1"):
    """Add cases with two scores each, and return those scores by case and criterion."""
    expected = {}
    for number in range(cases):
        case, scores = f"case-{number}", {"quality": number % 101 / 100, "tone": number % 3 / 2}
        service.add(case, scores, experiment=experiment)
        expected |= {(case, name): score for name, score in scores.items()}
    return expected
