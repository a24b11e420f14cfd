"""The base of every options model, file section and record."""

import hashlib
import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from oloproof.errors import quoted, suggest

# Strict, so that `min: true` is not read as 1.
Number = Annotated[float, Field(strict=True)]


class Model(BaseModel):
    """A frozen pydantic model. It takes keys in any letter case, and refuses unknown ones."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        serialize_by_alias=True,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.keys() <= cls.__pydantic_fields__.keys():
            return data
        known = [field.alias or name for name, field in cls.__pydantic_fields__.items()]
        matched: dict[Any, Any] = {}
        for key, value in data.items():
            name = folded(str(key)) if folded(str(key)) in known else key
            if name in matched:
                raise fault_at(key, f"{quoted(name)} is given twice. Remove one of the two.")
            if name not in known and cls.model_config["extra"] == "forbid":
                raise fault_at(key, f"unknown key {quoted(str(key))}. {suggest(str(key), known)}")
            matched[name] = value
        return matched


def folded(name: str) -> str:
    """Spell a key or column name as we do: `Case ID` and `caseId` are `case_id`."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def fault_at(key: str | tuple[str | int, ...], message: str) -> PydanticCustomError:
    """Make an error for a model's validator to raise, placed on the line of one of its keys."""
    path = key if isinstance(key, tuple) else (key,)
    return PydanticCustomError("placed", "{message}", {"path": path, "message": message})


def digest_of(value: Any) -> str:
    """Return the SHA-256, in hex, of a value's canonical JSON: sorted keys, no spaces, ASCII."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()
