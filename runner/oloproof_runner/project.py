"""The project file: which system to run, on which cases, scored how."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from unicodedata import normalize

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PrivateAttr,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from oloproof import Lines, Model, fault_at, quoted, read_document

VARIABLE = re.compile(r"\$\{(\w+)\}")


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character. Remove it")
    return text


Text = Annotated[str, Field(min_length=1), AfterValidator(_without_nul)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
# In a command, `8080` is a word like any other.
Word = Annotated[
    str,
    BeforeValidator(lambda word: str(word) if type(word) is int else word),
    AfterValidator(_without_nul),
]


class Http(Model):
    url: AnyHttpUrl = Field(description="Where each case is posted.")
    headers: dict[str, str] = Field(
        {}, description="Request headers. `${NAME}` stands for an environment variable."
    )

    @property
    def variables(self) -> list[str]:
        return VARIABLE.findall("\n".join(self.headers.values()))


class SystemBlock(Model):
    callable: str | None = Field(None, description="A Python function, as `module:function`.")
    command: tuple[Word, ...] | None = Field(
        None, min_length=1, description="A program and its arguments, started once per case."
    )
    http: Http | None = Field(None, description="A service that answers each case.")
    config: dict[str, JsonValue] = Field({}, description="Given to the system with each input.")
    concurrency: int = Field(1, ge=1, le=1024, description="Cases at a time.")
    timeout_s: float = Field(60, gt=0, le=10**6, description="Time for one call.")
    retries: int = Field(0, ge=0, le=100, description="More tries after a failure.")
    version: Text | None = Field(None, description="Stands for all that cannot be watched.")
    depends_on: tuple[Text, ...] = Field((), description="More files and folders to watch.")

    @field_validator("callable")
    @classmethod
    def _check_reference(cls, reference: str | None) -> str | None:
        if reference is not None and not re.fullmatch(r"[\w.-]+(?<!\.py):[\w.]+", reference):
            raise ValueError("should be `module:function`, such as `agents:answer` for agents.py")
        return reference

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.callable, self.command, self.http)) != 1:
            raise ValueError("needs exactly one of `callable`, `command` and `http`")
        return self


class EvaluatorBlock(Model):
    """An evaluator's name and criterion. Its plugin checks the other keys."""

    model_config = ConfigDict(extra="allow")

    type: str = Field(description="The evaluator, as `oloproof plugins` lists it.")
    criterion: Name = Field(description="The name that rules know its scores by.")


class Project(Model):
    version: Literal[1] = Field(1, description="The version of this file's format.")
    name: Name | None = Field(None, description="The run's name. By default, the file's stem.")
    dataset: Text = Field(description="The cases, as JSON Lines or CSV.")
    system: SystemBlock = Field(description="What to call.")
    evaluators: tuple[EvaluatorBlock, ...] = Field(min_length=1, description="How to score it.")

    _lines: Lines = PrivateAttr()
    _path: Path = PrivateAttr()

    @model_validator(mode="after")
    def _check_criteria(self, info: ValidationInfo) -> Self:
        seen = set()
        for index, evaluator in enumerate(self.evaluators):
            if (criterion := normalize("NFC", evaluator.criterion)) in seen:
                message = f"the criterion {quoted(criterion)} is there twice. Rename one."
                raise fault_at(("evaluators", index, "criterion"), message)
            seen.add(criterion)
        assert isinstance(info.context, Lines)
        self._lines = info.context
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        project = read_document(path, cls)
        project._path = path
        return project

    @property
    def lines(self) -> Lines:
        return self._lines

    @property
    def run_name(self) -> str:
        return self.name or self._path.stem

    @property
    def dataset_path(self) -> Path:
        return self._path.parent / self.dataset

    @property
    def folder(self) -> Path:
        """Where the file's paths start, and where the system runs."""
        return self._path.parent.resolve()
