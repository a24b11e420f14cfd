"""A stand-in for Langfuse. Its records are shaped as the SDK's `run_experiment` logs them."""

import json
from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

from tests.adapters.hosted.stand_ins.loopback import CONTENT, KEY, StandIn, refusal

API = "/api/public"
BEGAN = "2026-12-02T10:00:00Z"
GROUPS = {"details": ("comment", "configId", "metadata"), "subject": ("subject",)}


@dataclass
class Langfuse(StandIn):
    name = "langfuse"
    cases_path = f"{API}/experiment-items"
    scores_path = f"{API}/v3/scores"
    key_variable = "LANGFUSE_SECRET_KEY"
    reading_posts = frozenset()

    withheld: int = 0
    items: dict[str, list[dict]] = field(default_factory=lambda: defaultdict(list))
    scores: dict[str, list[dict]] = field(default_factory=lambda: defaultdict(list))
    configs: dict[str, tuple] = field(default_factory=lambda: {"unit": (0, 1)})
    _serial: count = field(default_factory=lambda: count(1))
    _results: dict = field(default_factory=dict)

    @staticmethod
    def options(experiment="v1"):
        return {"experiment": experiment, "since": "2026-12-01"}

    @staticmethod
    def environment(url):
        return {
            "LANGFUSE_PUBLIC_KEY": "pk-lf-1",
            "LANGFUSE_SECRET_KEY": KEY,
            "LANGFUSE_BASE_URL": url,
            "LANGFUSE_TRACING_ENABLED": "false",
        }

    def add(self, case, scores, crashed=False, experiment="v1", **fields):
        """Log an item. A score of None is an evaluator that crashed, which leaves nothing."""
        serial = next(self._serial)
        item = {
            "id": f"{serial:016x}",
            "traceId": f"{serial:032x}",
            "startTime": BEGAN,
            "endTime": BEGAN,
            "level": "ERROR" if crashed else "DEFAULT",
            "environment": "sdk-experiment",
            "experimentId": f"id-{experiment.replace(',', '')}",
            "experimentName": experiment,
            "experimentItemId": case,
            **fields,
        }
        self.items[item["experimentId"]].append(item)
        for name, value in scores.items():
            if value is not None:
                self.score(item, name, value)
        return item

    def score(self, item, name, value, source="API", minute=0, config="unit", **fields):
        made = f"2026-12-02T11:{minute:02}:00Z"
        kind = {bool: "BOOLEAN", str: "CATEGORICAL"}.get(type(value), "NUMERIC")
        score = {
            "id": f"score-{next(self._serial)}",
            "projectId": "project-1",
            "name": name,
            "value": value,
            "dataType": kind,
            "source": source,
            "environment": "sdk-experiment",
            **dict.fromkeys(("timestamp", "createdAt", "updatedAt"), made),
            "comment": CONTENT,
            "metadata": {"note": CONTENT},
            "configId": config if kind == "NUMERIC" else None,
            "subject": {"kind": "observation", "id": item["id"], "traceId": item["traceId"]},
            **fields,
        }
        self.scores[item["traceId"]].append(score)
        return score

    def admits(self, headers):
        return headers["Authorization"] == f"Basic {b64encode(f'pk-lf-1:{KEY}'.encode()).decode()}"

    def route(self, request):
        if request.path.startswith(f"{API}/score-configs/"):
            return self._config
        return {
            ("GET", f"{API}/experiments"): self._experiments,
            ("GET", self.cases_path): self._items,
            ("GET", self.scores_path): self._scores,
        }.get((request.method, request.path))

    def _listed(self, rows, request):
        limit = int(request.param("limit", 50))
        if limit > 100:
            return refusal(400)
        data, cursor = self.page(rows, request.param("cursor"), limit)
        return {"data": data, "meta": {"limit": limit} | ({"cursor": cursor} if cursor else {})}

    def _experiments(self, request):
        wanted = {
            key: request.param(key).split(",") for key in ("id", "name") if request.param(key)
        }
        for condition in json.loads(request.param("filter", "[]")):
            wanted[condition["column"]] = [condition["value"]]
        found = [
            {
                "id": experiment_id,
                "name": items[0]["experimentName"],
                "description": CONTENT,
                "startTime": items[0]["startTime"],
                "endTime": items[-1]["startTime"],
                "itemCount": len(items) + self.withheld,
            }
            for experiment_id in self.items
            if (items := self._in_period(experiment_id, request))
        ]
        rows = [row for row in found if all(row[key] in wanted[key] for key in wanted)]
        return self._listed(rows * (2 if self.overlap else 1), request)

    def _items(self, request):
        experiment_id = request.param("experimentId")
        if not request.param("cursor"):
            self._results[experiment_id] = self._in_period(experiment_id, request)
        return self._listed(self._results[experiment_id], request)

    def _in_period(self, experiment_id, request):
        start = datetime.fromisoformat(request.param("fromStartTime"))
        end = datetime.fromisoformat(request.param("toStartTime", "9999-01-01T00:00:00Z"))
        items = self.items[experiment_id]
        return [item for item in items if start <= datetime.fromisoformat(item["startTime"]) < end]

    def _scores(self, request):
        traces = request.param("traceId") or ",".join(self.scores)
        reply = self._listed(
            [s for trace in traces.split(",") for s in self.scores[trace]], request
        )
        groups = request.param("fields", "").split(",")
        if hidden := [name for group in GROUPS if group not in groups for name in GROUPS[group]]:
            reply["data"] = [{k: s[k] for k in s if k not in hidden} for s in reply["data"]]
        return reply

    def _config(self, request):
        config_id = request.path.rsplit("/", 1)[1]
        low, high = self.configs[config_id]
        return {
            "id": config_id,
            "name": config_id,
            "projectId": "project-1",
            "createdAt": BEGAN,
            "updatedAt": BEGAN,
            "dataType": "NUMERIC",
            "isArchived": False,
            "minValue": low,
            "maxValue": high,
            "description": CONTENT,
        }
