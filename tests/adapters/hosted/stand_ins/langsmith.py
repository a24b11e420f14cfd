"""A stand-in for LangSmith. Its records are shaped as the SDK's `evaluate` logs them."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import UUID

from tests.adapters.hosted.stand_ins.loopback import CONTENT, KEY, StandIn, refusal

TENANT, DATASET = str(UUID(int=1 << 100)), str(UUID(int=2 << 100))
BEGAN = datetime.now(UTC) - timedelta(days=30)


@dataclass
class LangSmith(StandIn):
    name = "langsmith"
    cases_path = "/api/v2/runs/query"
    scores_path = "/feedback"
    key_variable = "LANGSMITH_API_KEY"
    reading_posts = frozenset({cases_path})

    projects: dict[str, dict] = field(default_factory=dict)
    runs: dict[str, list[dict]] = field(default_factory=lambda: defaultdict(list))
    feedback: dict[str, list[dict]] = field(default_factory=lambda: defaultdict(list))
    configs: dict[str, dict] = field(default_factory=dict)
    examples: dict[str, dict] = field(default_factory=dict)
    _serial: count = field(default_factory=lambda: count(1))
    _results: dict = field(default_factory=dict)

    @staticmethod
    def options(experiment="v1"):
        return {"experiment": experiment}

    @staticmethod
    def environment(url):
        return {
            "LANGSMITH_API_KEY": KEY,
            "LANGSMITH_ENDPOINT": url,
            "LANGSMITH_TRACING": "false",
            "LANGSMITH_CONFIG_FILE": os.devnull,
        }

    def project(self, name="v1", began=BEGAN, **metadata):
        if name not in self.projects:
            self.projects[name] = {
                "id": self._id(),
                "name": name,
                "tenant_id": TENANT,
                "reference_dataset_id": DATASET,
                "start_time": began.replace(tzinfo=None).isoformat(),
                "description": CONTENT,
                "extra": {"metadata": {"note": CONTENT}},
            }
        self.projects[name]["extra"]["metadata"].update(metadata)
        return self.projects[name]

    def add(self, case, scores, crashed=False, experiment="v1", **fields):
        """Log a run. A score of None is an evaluator that crashed."""
        run = {
            "id": self._id(),
            "reference_example_id": case,
            "status": "ERROR" if crashed else "SUCCESS",
            "is_root": True,
            "start_time": BEGAN,
            "inputs": {"question": CONTENT},
            "outputs": {"answer": CONTENT},
            "error": CONTENT if crashed else None,
            **fields,
        }
        self.runs[self.project(experiment)["id"]].append(run)
        if case and case not in self.examples:
            self.example(case)
        for key, value in scores.items():
            if isinstance(value, float) and key not in self.configs:
                self.config(key, 0, 1)
            self.score(run, key, value)
        return run

    def score(self, run, key, score, source="model", minute=0, **fields):
        made = f"2026-12-02T10:{minute:02}:00"
        feedback = {
            "id": self._id(),
            "run_id": run["id"],
            "trace_id": run["id"],
            "key": key,
            "score": score,
            "value": None,
            "created_at": made,
            "modified_at": made,
            "comment": CONTENT,
            "correction": CONTENT,
            "feedback_source": {"type": source, "metadata": {"note": CONTENT}},
            "extra": {"error": True} if score is None else None,
            **fields,
        }
        self.feedback[run["id"]].append(feedback)
        return feedback

    def config(self, key, low, high, lower_is_better=None):
        self.configs[key] = {
            "feedback_key": key,
            "feedback_config": {"type": "continuous", "min": low, "max": high},
            "tenant_id": TENANT,
            "modified_at": "2026-12-01T00:00:00",
            "is_lower_score_better": lower_is_better,
        }

    def example(self, case, split="base", added=BEGAN - timedelta(days=900), deleted=None):
        self.examples[case] = {"split": split, "added": added, "deleted": deleted}

    def admits(self, headers):
        return headers["x-api-key"] == KEY

    def route(self, request):
        return {
            ("GET", "/info"): lambda _: {"version": "0.18.0"},
            ("GET", "/sessions"): self._sessions,
            ("POST", self.cases_path): self._runs,
            ("GET", "/feedback"): self._feedback,
            ("GET", "/feedback-configs"): self._configs,
            ("GET", "/examples"): self._examples,
        }.get((request.method, request.path))

    def _id(self):
        return str(UUID(int=next(self._serial)))

    def _sessions(self, request):
        return [self.projects[name] for name in request.query["name"] if name in self.projects]

    def _runs(self, request):
        query = dict(request.body)
        cursor, size = query.pop("cursor", None), query.pop("page_size", 100)
        now = datetime.now(UTC)
        start = _time(query.get("min_start_time")) or now - timedelta(days=1)
        end = _time(query.get("max_start_time")) or now
        if end - start > timedelta(days=401) or size > 1000:
            return refusal(400)
        if not cursor:
            self._results[repr(query)] = [
                {name.lower(): run[name.lower()] for name in query.get("selects", ["ID"])}
                for run in self.runs[query["project_ids"][0]]
                if start <= run["start_time"] < end
                and query.get("is_root") in (None, run["is_root"])
            ]
        items, cursor = self.page(self._results[repr(query)], cursor, size)
        return {"items": items, "next_cursor": cursor}

    def _feedback(self, request):
        runs = request.query.get("run", list(self.feedback))
        return _by_offset([row for run in runs for row in self.feedback[run]], request)

    def _configs(self, request):
        keys = request.query.get("key", self.configs)
        return _by_offset([self.configs[key] for key in keys if key in self.configs], request)

    def _examples(self, request):
        then, splits = _time(request.param("as_of")), request.query.get("splits")
        present = [
            case
            for case, example in self.examples.items()
            if example["added"] <= then
            and not (example["deleted"] and example["deleted"] <= then)
            and (not splits or example["split"] in splits)
        ]
        content = {} if request.param("exclude_default_fields") else {"inputs": {"q": CONTENT}}
        return [{"id": case, **content} for case in _by_offset(present, request)]


def _by_offset(rows, request):
    start = int(request.param("offset", 0))
    return rows[start : start + min(int(request.param("limit", 100)), 100)]


def _time(text):
    time = text and datetime.fromisoformat(text)
    return time and time.replace(tzinfo=time.tzinfo or UTC)
