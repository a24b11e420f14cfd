"""Short ways to write runs, files and policies in tests."""

from pathlib import Path

import oloproof


def rows_of(values, criterion="m", scale=None, ids=None, **columns):
    """Rows for one criterion: verdicts, or scores if there is a scale. None is unscored."""
    ids = ids or [f"c{index}" for index in range(len(values))]
    if scale:
        columns |= {"score_min": scale[0], "score_max": scale[1]}
    cells = [
        {"score": value} if scale else {"passed": None if value is None else bool(value)}
        for value in values
    ]
    return [
        {"case_id": case_id, "criterion": criterion, **cell, **columns}
        for case_id, cell in zip(ids, cells, strict=True)
    ]


def run_of(values, **details):
    return oloproof.read_scores(rows_of(values, **details))


def paired(gained=0, lost=0, unchanged=0):
    """A baseline and a candidate of verdicts."""
    before = [0] * gained + [1] * lost + [1] * unchanged
    after = [1] * gained + [0] * lost + [1] * unchanged
    return run_of(before), run_of(after)


def policy_of(*rules, **settings):
    """A policy that takes evaluators on trust, with rules on the metric `m` by default."""
    numbered = [{"id": f"r{index}", "metric": "m"} | rule for index, rule in enumerate(rules)]
    return {"require_validated_evaluators": False, "rules": numbered} | settings


def write(name, content):
    """Write text, or rows as a scores file, and return the name."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        Path(name).write_text(content, encoding="utf-8")
    else:
        oloproof.write_scores(oloproof.read_scores(content), name)
    return name


def upload(text, name="scores.csv"):
    return oloproof.Upload(name, text if isinstance(text, bytes) else text.encode())


def bounds(metric):
    return metric.lower, metric.upper
