"""Whether an evaluator may be relied on in one decision."""

from typing import Literal

from oloproof.models import Model


class Standing(Model):
    """An evaluator's standing under one policy."""

    criterion: str
    evaluator: str
    judge: str | None
    status: Literal["measured", "validated", "unchecked"]

    @property
    def trusted(self) -> bool:
        return self.status in ("measured", "validated")
