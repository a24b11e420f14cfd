"""Works out each criterion's judge and version from the assertions behind it."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from oloproof import Criterion, Note, digest_of, quoted
from oloproof_promptfoo.results_file import Assertion, Settings, Test

_ASKS_A_MODEL = re.compile(
    r"(not-)?(.*-rubric|.*-relevance|context-.*|model-graded-.*|similar(:.*)?|classifier"
    r"|factuality|g-eval|moderation|pi|select-best|trajectory:goal-success)"
)


def provider_name(provider: Any) -> str | None:
    """Name a provider, without the parts of an address that can hold a key."""
    if isinstance(provider, dict):
        provider = provider.get("id") or provider.get("text") or provider.get("embedding")
        return provider_name(provider)
    if not isinstance(provider, str):
        return None
    address = re.match(r"(.*?(?:http|ws)s?://)(?:[^/]*@)?([^/?#]*)", provider)
    return address[1] + address[2] if address else provider


def flattened(assertions: Iterable[Assertion] | None) -> Iterator[Assertion]:
    """Give each assertion, and after a set its members."""
    for assertion in assertions or ():
        yield assertion
        if assertion.members:
            yield from flattened(assertion.members)


@dataclass
class _Instrument:
    """All that defines a criterion, leaving out what may differ from test to test.

    An expected answer belongs to its test, and a new test must not make a new evaluator. So an
    assertion's value counts only if every test has it, as with a rubric under `defaultTest`.
    """

    bars: set[tuple[str, float | None, float | None]] = field(default_factory=set)
    judges: set[str | None] = field(default_factory=set)
    shared: list[Any] | None = None

    def learn(self, assertions: list[Assertion], settings: Settings) -> None:
        wording: list[Any] = []
        for assertion in assertions:
            self.bars.add((assertion.type, assertion.threshold, assertion.weight))
            if not assertion.members:
                wording.append(assertion)
            if _ASKS_A_MODEL.fullmatch(assertion.type):
                self.judges.add(provider_name(assertion.provider or settings.provider))
                wording.append(settings.rubric_prompt)
        self.shared = [part for part in (self.shared or wording) if part in wording] or [()]

    def criterion(self, name: str, *also: Any) -> Criterion:
        wording = {digest_of(_without_provider(part)) for part in self.shared or () if part}
        version = digest_of([sorted(self.bars, key=repr), sorted(wording), *also])
        return Criterion(
            name,
            usual_scale=None if name == "success" else (0, 1),
            pass_fail=name == "success",
            judge=", ".join(sorted(filter(None, self.judges))) or None,
            judge_version=f"assertions {version[:12]}",
        )


def _without_provider(part: Any) -> Any:
    """The judge is recorded by name, and the rest of a provider can hold a key."""
    if not isinstance(part, Assertion):
        return part
    return to_builtins(part) | {"provider": None}


class Instruments:
    """Learns from each test what `success`, `score` and each named score measure."""

    def __init__(self) -> None:
        self._whole = _Instrument()
        self._by_metric: dict[str, _Instrument] = defaultdict(_Instrument)
        self._thresholds: set[float | None] = set()
        self._shared: list[Any] = []
        self._familiar: deque[Any] = deque(maxlen=32)

    def learn(self, test: Test) -> None:
        if not test.assertions:
            return
        # Most tests differ from an earlier one only in expected answers, and teach nothing.
        outline = [
            each if each.members or each in self._shared else replace(each, value=None)
            for each in test.assertions
        ]
        if (setup := (outline, test.options, test.threshold)) in self._familiar:
            return
        self._study(test)
        everything = (self._whole, *self._by_metric.values())
        shared = [part for instrument in everything for part in instrument.shared or ()]
        if shared == self._shared:
            self._familiar.append(setup)
        else:
            self._shared = shared
            self._familiar.clear()

    def _study(self, test: Test) -> None:
        settings = test.options or Settings()
        assertions = list(flattened(test.assertions))
        self._thresholds.add(test.threshold)
        self._whole.learn(assertions, settings)
        behind: dict[str, list[Assertion]] = defaultdict(list)
        for assertion in assertions:
            if assertion.metric:
                behind[assertion.metric] += flattened([assertion])
        for metric, its_assertions in behind.items():
            self._by_metric[metric].learn(its_assertions, settings)

    def describe(self, named_scores: Iterable[str]) -> Iterator[Criterion | Note]:
        yield self._whole.criterion("success", sorted(self._thresholds, key=repr))
        yield self._whole.criterion("score")
        # A name that a script or a template made could rest on any assertion.
        written = [name for name in self._by_metric if not is_template(name)]
        for name in dict.fromkeys([*named_scores, *written]):
            yield self._by_metric.get(name, self._whole).criterion(criterion_name(name))
        if None in self._whole.judges:
            judged = [quoted(name) for name in written if None in self._by_metric[name].judges]
            yield Note(
                f"{', '.join(['success', 'score', *judged[:8]])}: promptfoo chose a default judge "
                "by the API keys that were set, and the file does not name it. Name it with "
                "--judge, or set a grading provider in promptfoo."
            )


def is_template(metric: str) -> bool:
    """Say whether promptfoo fills a metric's name in from the test's vars."""
    return "{" in metric


def criterion_name(metric: str) -> str:
    """Keep a metric named `score` or `success` apart from the test's own."""
    return f"metric.{metric}" if metric in ("score", "success") else metric
