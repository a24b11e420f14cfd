"""Finds an experiment, and joins its items to their scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice

from oloproof import (
    Attempt,
    Event,
    InputError,
    OloproofError,
    Progress,
    Rating,
    Ratings,
    Score,
    in_parallel,
    quoted,
    suggest,
)
from oloproof_langfuse.client import PAGE_SIZE, Client, Experiment, Item, connect

BEFORE_LANGFUSE = datetime(2020, 1, 1, tzinfo=UTC)


def read_experiment(name: str, since: datetime, scored_by: str | None) -> Iterator[Event]:
    # The SDK would take a naive time as local, and give another result on another machine.
    since = since.replace(tzinfo=since.tzinfo or UTC)
    ratings = Ratings(usual="api", people="annotation", only=scored_by)
    with connect() as client:
        experiment = _find(client, name, since)
        batches = _batches(client.items(experiment["id"], since))
        done = 0
        for items, rated in in_parallel(lambda items: (items, _rated(client, items)), batches):
            yield from (Attempt(item["experimentItemId"]) for item in items.values())
            for output, criterion, value in ratings.standing(rated):
                item = items[output]
                # A hosted judge also scores a task that crashed or never ended.
                finished = item["level"] != "ERROR" and item.get("endTime")
                yield Score(item["experimentItemId"], criterion, value if finished else None)
            done += len(items)
            yield Progress(done, max(done, experiment["itemCount"]))
        if done < experiment["itemCount"]:
            raise OloproofError(
                f"Langfuse counts {experiment['itemCount']:,} items in {quoted(name)} but gave "
                f"{done:,}, and the rest cannot be named as missing. Try later."
            )
        scale = cache(client.scale)
        for criterion in ratings.names:
            configs = filter(None, ratings.configs[criterion])
            yield ratings.criterion(criterion, map(scale, configs))
    yield from ratings.notes()


def _find(client: Client, name: str, since: datetime) -> Experiment:
    listed = list(client.experiments(since, name=name)) or list(client.experiments(since, id=name))
    # An experiment with a gap of over a day can be listed twice.
    ids = sorted({experiment["id"] for experiment in listed})
    if not ids:
        others = [other["name"] for other in islice(client.experiments(since), PAGE_SIZE)]
        raise InputError(
            f"Langfuse has no experiment {quoted(name)} since {since:%Y-%m-%d %H:%M %Z}. Give an "
            f"earlier date, or the whole run name, which by default ends in a time. "
            f"{suggest(name, others)}"
        )
    if len(ids) > 1:
        raise InputError(
            f"{len(ids)} Langfuse experiments are named {quoted(name)}. "
            f"Give one of their IDs in place of the name: {', '.join(map(quoted, ids))}."
        )
    # Langfuse cuts its counts to the period too, so only asking for the time before shows a cut.
    if since > BEFORE_LANGFUSE and any(client.experiments(BEFORE_LANGFUSE, since, id=ids[0])):
        raise InputError(
            f"The experiment {quoted(name)} began before {since:%Y-%m-%d %H:%M %Z}, so its first "
            "cases would be cut off. Give an earlier date."
        )
    return max(listed, key=lambda experiment: experiment["itemCount"])


def _batches(items: Iterable[Item]) -> Iterator[dict[str, Item]]:
    """Group items by ID, each once, into batches that are never empty and that fit in a URL."""
    seen: set[str] = set()
    batch: dict[str, Item] = {}
    for item in items:
        if item["id"] not in seen:
            seen.add(item["id"])
            batch[item["id"]] = item
        if len(batch) == PAGE_SIZE:
            yield batch
            batch = {}
    if batch:
        yield batch


def _rated(client: Client, items: dict[str, Item]) -> list[Rating]:
    """Fetch the scores on these items and their traces, but not those on steps within them."""
    outputs: dict[tuple[str, str], list[str]] = defaultdict(list)
    for output, item in items.items():
        outputs["observation", output].append(output)
        outputs["trace", item["traceId"]].append(output)
    return [
        Rating(
            output,
            score["name"],
            score["value"],
            score["source"].lower(),
            score["timestamp"],
            score["updatedAt"],
            score.get("configId"),
        )
        for score in client.scores({item["traceId"]: None for item in items.values()})
        for output in outputs.get((score["subject"]["kind"], score["subject"]["id"]), ())
    ]
