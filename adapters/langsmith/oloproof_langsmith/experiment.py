"""Joins an experiment's runs to their feedback."""

from collections.abc import Iterable, Iterator
from functools import partial

from oloproof import Attempt, Criterion, Event, Progress, Rating, Ratings, Score, in_parallel
from oloproof_langsmith.client import PAGE_SIZE, Client, Run, connect
from oloproof_langsmith.roll import Roll, succeeded

# Only a short page ends a list of feedback. With a round number of runs it would be an empty one.
BATCH_SIZE = PAGE_SIZE - 1

# By run ID: the run's example, and whether it succeeded.
Batch = dict[str, tuple[str, bool]]


def read_experiment(name: str, scored_by: str | None, subset: bool) -> Iterator[Event]:
    ratings = Ratings(usual="model", people="app", only=scored_by)
    with connect() as client:
        project = client.project(name)
        roll = Roll(name, project)
        batches = _batches(client.runs(project), roll)
        done = 0
        for batch, rated in in_parallel(partial(_rated, client), batches):
            yield from (Attempt(example) for example, _ in batch.values())
            for run_id, key, value in ratings.standing(rated):
                # Evaluators also run on a target that crashed, and often give it 0.
                example, finished = batch[run_id]
                yield Score(example, key, value if finished else None)
            done += len(batch)
            yield Progress(done, unit="runs")
        yield from roll.close(client, subset)
        yield from _criteria(client, ratings)
    yield from ratings.notes()


def _batches(runs: Iterable[Run], roll: Roll) -> Iterator[Batch]:
    """Count each run once, and group those with an example into batches that are never empty."""
    seen: set[str] = set()
    batch: Batch = {}
    for run in runs:
        if run["id"] in seen:
            continue
        seen.add(run["id"])
        if example := roll.count(run):
            batch[run["id"]] = example, succeeded(run)
        if len(batch) == BATCH_SIZE:
            yield batch
            batch = {}
    if batch:
        yield batch


def _rated(client: Client, batch: Batch) -> tuple[Batch, list[Rating]]:
    rated = []
    for feedback in client.feedback(batch):
        run_id, score = feedback["run_id"], feedback.get("score")
        # Pairwise feedback ranks a run against another experiment's.
        if run_id not in batch or feedback.get("comparative_experiment_id"):
            continue
        is_category = score is None and feedback.get("value") is not None
        source = feedback.get("feedback_source")
        rated.append(
            Rating(
                run_id,
                feedback["key"],
                "category" if is_category else score,
                source["type"] if source else "api",
                feedback["created_at"],
                feedback["modified_at"],
            )
        )
    return batch, rated


def _criteria(client: Client, ratings: Ratings) -> Iterator[Criterion]:
    configs = list(client.configs(ratings.names)) if ratings.names else []
    for key in ratings.names:
        own = [config for config in configs if config["feedback_key"] == key]
        ranges = [config["feedback_config"] for config in own if key in ratings.configs]
        yield ratings.criterion(
            key,
            [(bounds.get("min"), bounds.get("max")) for bounds in ranges],
            lower=any(config.get("is_lower_score_better") for config in own),
        )
