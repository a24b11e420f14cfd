"""Values that are taken as they are: `measure` and `latency`."""

from pydantic import Field

from oloproof import Evaluator, Model, OloproofError, Scorer, Setting, Trial
from oloproof_basic.fields import OutputOptions, Scale, criterion_of


class MeasureOptions(OutputOptions):
    """Takes a number that the system reports, such as its cost."""

    scale: Scale = Field(description="The lowest and highest value that is possible.")


class LatencyOptions(Model):
    """Takes the seconds that the call took, on a scale from 0 to the system's `timeout_s`."""


def _measure(options: MeasureOptions, setting: Setting) -> Scorer:
    def score(trial: Trial) -> float:
        value = options.output_of(trial)
        if not isinstance(value, int | float):
            raise OloproofError("The value to measure is not a number.")
        return float(value)

    return Scorer(criterion_of("measure", options, setting, options.scale), score)


def _latency(options: LatencyOptions, setting: Setting) -> Scorer:
    criterion = criterion_of("latency", options, setting, (0, setting.timeout_s))
    return Scorer(criterion, lambda trial: trial.seconds)


MEASURE = Evaluator("measure", MeasureOptions, True, _measure)
LATENCY = Evaluator("latency", LatencyOptions, True, _latency)
