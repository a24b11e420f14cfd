"""Turns a DeepEval test run into scores: two criteria for each metric."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from oloproof import Attempt, Criterion, Event, InputError, Note, PositionalIds, Score, printable
from oloproof_deepeval.run_file import KIND, Metric, read_run
from oloproof_deepeval.source import DeepEvalOptions

# What DeepEval calls an unnamed case, and what pytest calls a test given objects as parameters.
_POSITION = re.compile(
    r"(conversational_)?test_case_(\d+|None)|test\w*\[([^]]*-)?[A-Za-z_]+\d+(-[^]]*)?]"
)


@dataclass
class _Instrument:
    """What a metric's entries reveal of how it was set up."""

    # Each judge, threshold and strict mode seen. There should be one.
    settings: set[tuple[str | None, float | None, bool]] = field(default_factory=set)
    # The file does not say which way is better, and DeepEval 4.2 turned four metrics round.
    lower_passes: set[bool] = field(default_factory=set)

    def learn(self, metric: Metric) -> None:
        score, threshold = metric.score, metric.threshold
        self.settings.add((metric.evaluation_model, threshold, bool(metric.strict_mode)))
        if metric.success is None or score is None or threshold is None:
            return
        if score < threshold or score > threshold:  # Neither holds for NaN.
            self.lower_passes.add(metric.success == (score < threshold))

    def criteria(self, name: str) -> Iterator[Criterion]:
        lower = self.lower_passes == {True}
        for judge, threshold, strict in sorted(self.settings, key=repr):
            yield Criterion(
                name,
                usual_scale=(0, 1),
                judge=judge,
                judge_version="strict" if strict else None,
                lower_is_better=lower,
            )
            if threshold is not None:
                bar = f"score {'<=' if lower else '>='} {threshold}"
                yield Criterion(f"{name}_passed", pass_fail=True, judge=judge, judge_version=bar)


def read_scores(options: DeepEvalOptions) -> Iterator[Event]:
    file = printable(str(options.results_json))
    scored: dict[str, _Instrument] = defaultdict(_Instrument)
    errored: dict[str, _Instrument] = defaultdict(_Instrument)
    given = counted = 0
    positional = has_span_metrics = has_expectations = False

    for run in read_run(options.results_json):
        counted += (run.test_passed or 0) + (run.test_failed or 0)
        has_span_metrics |= run.trace_metrics_scores is not None
        for case in run.test_cases + run.conversational_test_cases:
            given += 1
            positional = positional or _POSITION.fullmatch(case.name[:1024]) is not None
            has_expectations |= case.expectations_data is not None
            yield Attempt(case.name)
            for metric in case.metrics_data or ():
                score, success = metric.score, metric.success
                if metric.error is None and score is not None and score == score:
                    scored[metric.name].learn(metric)
                else:  # Recorded as `success: false`, though the system failed nothing.
                    errored[metric.name].learn(metric)
                    score = success = None
                yield Score(case.name, metric.name, score)
                if metric.threshold is not None:
                    yield Score(case.name, f"{metric.name}_passed", success)

    if not scored and not errored:
        raise InputError(f"{file} holds no test case with a metric. Give {KIND}.")
    if counted > given:
        raise InputError(
            f"{file} counts {counted:,} test cases but holds {given:,}. The lost ones cannot be "
            "named as missing, so give the file as DeepEval wrote it."
        )
    # A metric that raised may not have got as far as naming its judge.
    for name, instrument in (errored | scored).items():
        yield from instrument.criteria(name)
    if positional:
        yield PositionalIds('Give each test case a name: LLMTestCase(name="refund-7", ...).')
    if has_span_metrics:
        yield Note("Metrics on spans were not read: a case can have any number of spans.")
    if has_expectations:
        yield Note("Verdicts on expectations were not read: each case has its own.")
