"""The `braintrust` score source and its options."""

from collections.abc import Iterator

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof_braintrust.experiment import read_experiment  # The SDK is slow to import.


class BraintrustOptions(Model):
    project: str = Field(min_length=1, description="The project's name, as Braintrust shows it.")
    experiment: str = Field(min_length=1, description="The experiment's name in that project.")


def read(options: BraintrustOptions) -> Iterator[Event]:
    return read_experiment(options.project, options.experiment)


SOURCE = ScoreSource(
    "braintrust", BraintrustOptions, read, arguments=("project", "experiment"), subject="experiment"
)
