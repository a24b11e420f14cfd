"""A stand-in for Braintrust. Its spans are shaped as the SDK's `Eval` logs them."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from uuid import UUID

from tests.adapters.hosted.stand_ins.loopback import CONTENT, KEY, Reply, StandIn

PROJECT = "support"


@dataclass
class Braintrust(StandIn):
    name = "braintrust"
    cases_path = scores_path = "/btql"
    key_variable = "BRAINTRUST_API_KEY"
    reading_posts = frozenset({"/api/apikey/login", "/btql"})

    content: str = CONTENT
    cursor_in_header: bool = False
    spans: dict[str, list[dict]] = field(default_factory=lambda: defaultdict(list))
    _serial: count = field(default_factory=lambda: count(1))
    _results: dict = field(default_factory=dict)

    @staticmethod
    def options(experiment="v1"):
        return {"project": PROJECT, "experiment": experiment}

    @staticmethod
    def environment(url):
        return {"BRAINTRUST_API_KEY": KEY, "BRAINTRUST_APP_URL": url, "BRAINTRUST_API_URL": url}

    def add(self, case, scores, crashed=False, experiment="v1"):
        """Log a trial. A score of None is a scorer that crashed."""
        origin = case and {"object_type": "dataset", "object_id": "dataset-1", "id": case}
        error = CONTENT if crashed else None
        # On a crash, this is what the SDK's `default_error_score_handler` logs.
        zeros = dict.fromkeys(scores, 0) if crashed else None
        root = self.span(experiment, None, "eval", origin=origin, error=error, scores=zeros)
        self.span(experiment, root, "task", error=error)
        for name, value in {} if crashed else scores.items():
            self.score(root, name, value)
        return root

    def score(self, root, name, value, scorer=None):
        outcome = {"error": CONTENT} if value is None else {"scores": {name: value}}
        return self.span(root["experiment_id"], root, "score", scorer or name, **outcome)

    def span(self, experiment, root, kind, name=CONTENT, **fields):
        serial = next(self._serial)
        span_id = str(UUID(int=serial << 32))
        span = {
            "id": str(UUID(int=serial)),
            "_xact_id": str(serial),
            "created": "2026-12-02T10:00:00Z",
            "project_id": PROJECT,
            "experiment_id": experiment,
            "span_id": span_id,
            "root_span_id": root["span_id"] if root else span_id,
            "span_parents": [root["span_id"]] if root else None,
            "is_root": not root,
            "span_attributes": {"name": name, "type": kind},
            "input": self.content,
            "output": self.content,
            "expected": self.content,
            "metadata": {"note": CONTENT},
            **fields,
        }
        self.spans[experiment].append(span)
        return span

    def admits(self, headers):
        return headers["Authorization"] == f"Bearer {KEY}"

    def route(self, request):
        if request.path.endswith("/fetch"):
            return self._fetch
        return {
            ("POST", "/api/apikey/login"): self._login,
            ("GET", "/v1/experiment"): self._experiments,
            ("POST", "/btql"): self._btql,
        }.get((request.method, request.path))

    def _login(self, request):
        url = f"http://{request.headers['Host']}"
        return {"org_info": [{"id": "org-1", "name": "acme", "api_url": url, "proxy_url": url}]}

    def _experiments(self, request):
        name = request.param("experiment_name")
        known = name in self.spans and request.param("project_name") == PROJECT
        experiment = {"id": name, "name": name, "project_id": PROJECT, "public": False}
        return {"objects": [experiment] if known else []}

    def _fetch(self, request):
        spans = self.spans[request.path.split("/")[-2]]
        events, cursor = self.page(spans, request.body.get("cursor"), request.body["limit"])
        return {"events": events, "cursor": cursor}

    def _btql(self, request):
        query = request.body["query"]
        experiment = query["from"]["args"][0]["value"]
        asked = experiment, len(self.spans[experiment]), repr((query["select"], query["filter"]))
        if asked not in self._results:
            self._results[asked] = [
                {column["alias"]: _value(column["expr"], span) for column in query["select"]}
                for span in self.spans[experiment]
                if _value(query["filter"], span)
            ]
        rows, cursor = self.page(self._results[asked], query["cursor"], query["limit"])
        if self.cursor_in_header and cursor:
            return Reply({"data": rows}, headers=(("x-bt-cursor", cursor),))
        return {"data": rows, "cursor": cursor}


def _value(expression, span):
    """Evaluate a BTQL expression. Only operators that the SDK itself sends are known."""
    match expression:
        case {"op": "literal", "value": value}:
            return value
        case {"op": "ident", "name": path}:
            for name in path:
                span = span.get(name) if span else None
            return span
        case {"op": "isnull" | "isnotnull" as check, "expr": inner}:
            return (_value(inner, span) is None) == (check == "isnull")
        case {"op": "eq", "left": left, "right": right}:
            return _value(left, span) == _value(right, span)
        case {"op": "or", "children": children}:
            return any(_value(child, span) for child in children)
    raise ValueError(expression)
