"""Every interval rule as a floor, a ceiling or both, and what an interval says about them."""

from typing import NamedTuple

from oloproof.evidence.interval import Interval
from oloproof.policy.model import Direction, Rule
from oloproof.policy.records import State

_OUTCOMES: dict[State, str] = {
    "PASS": "clears",
    "FAIL": "misses",
    "INSUFFICIENT_EVIDENCE": "overlaps",
}


class Bar(NamedTuple):
    """Where the true value must lie. A threshold may be touched; zero and a margin may not."""

    floor: float | None
    ceiling: float | None
    name: str

    @classmethod
    def of(cls, rule: Rule, direction: Direction | None) -> Bar:
        if rule.kind is None:
            return cls(rule.min, rule.max, "threshold")
        margin, name = rule.margin or 0.0, "margin" if rule.margin else "zero"
        if rule.kind == "equivalence":
            return cls(-margin, margin, name)
        return cls(None, margin, name) if direction == "minimize" else cls(0.0 - margin, None, name)

    def state(self, interval: Interval) -> State:
        lower, upper = interval
        if self._admits(lower, upper):
            return "PASS"
        return "INSUFFICIENT_EVIDENCE" if self._admits(upper, lower) else "FAIL"

    def reason(self, state: State) -> str:
        return f"interval_{_OUTCOMES[state]}_{self.name}"

    def _admits(self, above_floor: float, below_ceiling: float) -> bool:
        gaps = []
        if self.floor is not None:
            gaps.append(above_floor - self.floor)
        if self.ceiling is not None:
            gaps.append(self.ceiling - below_ceiling)
        return all(gap >= 0 if self.name == "threshold" else gap > 0 for gap in gaps)
