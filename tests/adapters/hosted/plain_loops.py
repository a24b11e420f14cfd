"""The loop that a user would write over each SDK's typed calls, giving case, name and score.

The tests use them to hold the stand-ins to the SDKs, and the benchmark as the time to beat. They
batch and select as well as each SDK allows, and check nothing.
"""

import asyncio
import csv
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path


def braintrust_loop():
    import braintrust

    state = braintrust.logger.BraintrustState()
    spans = list(braintrust.init("support", experiment="v1", open=True, state=state).fetch())
    cases = {span["root_span_id"]: span["origin"]["id"] for span in spans if span["is_root"]}
    for span in spans:
        for name, score in (span.get("scores") or {}).items():
            yield cases[span["root_span_id"]], name, score


def langsmith_loop():
    from langsmith import Client

    client = Client(auto_batch_tracing=False)
    project = client.read_project(project_name="v1")

    async def list_runs():
        runs = client.runs.query(
            project_ids=[str(project.id)],
            is_root=True,
            min_start_time=project.start_time - timedelta(days=1),
            max_start_time=datetime.now(UTC),
            selects=["ID", "REFERENCE_EXAMPLE_ID", "STATUS"],
            page_size=1000,
        )
        async with client.runs._client:  # The SDK has no public way to close its async half.
            return {run.id: run.reference_example_id async for run in runs}

    cases = asyncio.run(list_runs())
    ids = list(cases)
    for start in range(0, len(ids), 100):
        for feedback in client.list_feedback(run_ids=ids[start : start + 100]):
            yield cases[str(feedback.run_id)], feedback.key, feedback.score


def langfuse_api():
    from langfuse.api import LangfuseAPI

    return LangfuseAPI(
        base_url=os.environ["LANGFUSE_BASE_URL"],
        username=os.environ["LANGFUSE_PUBLIC_KEY"],
        password=os.environ["LANGFUSE_SECRET_KEY"],
    )


def langfuse_loop():
    def pages(call, **query):
        cursor = None
        while True:
            page = call(limit=100, cursor=cursor, **query)
            yield page.data
            if not (cursor := page.meta.cursor):
                return

    api, since = langfuse_api(), datetime(2026, 12, 1, tzinfo=UTC)
    found = api.experiments.list(from_start_time=since, name="v1").data[0]
    for items in pages(
        api.experiments.list_items, from_start_time=since, experiment_id=found.id, fields="core"
    ):
        cases = {item.id: item.experiment_item_id for item in items}
        traces = ",".join(item.trace_id for item in items)
        for scores in pages(api.scores.get_many, trace_id=traces, fields="subject"):
            for score in scores:
                yield cases[score.subject.id], score.name, score.value


LOOPS = {"braintrust": braintrust_loop, "langsmith": langsmith_loop, "langfuse": langfuse_loop}

if __name__ == "__main__":
    with Path(sys.argv[2]).open("w", newline="") as out:
        csv.writer(out).writerows([("case_id", "criterion", "score"), *LOOPS[sys.argv[1]]()])
