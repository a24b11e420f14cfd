"""The `json_schema` evaluator."""

import json
from typing import Any, NoReturn

from pydantic import Field, JsonValue
lazy import jsonschema
lazy from referencing import Registry
lazy from referencing.exceptions import Unresolvable

from oloproof import Evaluator, InputError, Scorer, Setting, Trial, printable, quoted, read_text
from oloproof_basic.fields import OutputOptions, criterion_of

LARGEST_SCHEMA = 2**20


class JsonSchemaOptions(OutputOptions):
    """Passes if the output is valid under a JSON Schema. Text is first parsed as JSON."""

    definition: dict[str, JsonValue] | str = Field(
        alias="schema", description="The schema itself, or the path of a JSON file that holds it."
    )


def _prepare(options: JsonSchemaOptions, setting: Setting) -> Scorer:
    schema = _load(options.definition, setting)
    kind: Any = jsonschema.Draft202012Validator
    try:
        if isinstance(schema.get("$schema"), str):
            kind = jsonschema.validators.validator_for(schema, default=kind)
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise InputError(f"the schema is not valid: {printable(error.message)}.") from None
    # An empty registry, since the default one fetches any URL that a `$ref` names.
    validator = kind(schema, registry=Registry())

    def score(trial: Trial) -> bool:
        output = options.output_of(trial)
        if isinstance(output, str):
            try:
                output = json.loads(output, parse_constant=_refuse)
            except ValueError, RecursionError:
                return False
        try:
            return bool(validator.is_valid(output))
        except Unresolvable as error:
            raise InputError(
                f"the schema refers to {quoted(error.ref)}, which it does not hold. "
                "Put that part under `$defs`."
            ) from None

    return Scorer(criterion_of("json_schema", [options.output, schema], setting), score)


def _load(definition: dict[str, Any] | str, setting: Setting) -> dict[str, Any]:
    if isinstance(definition, dict):
        return definition
    text = read_text(setting.folder / definition, LARGEST_SCHEMA)
    try:
        schema = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{quoted(definition)} is not JSON: {error}.") from None
    if not isinstance(schema, dict):
        raise InputError(f"{quoted(definition)} must hold a JSON object.")
    return schema


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


JSON_SCHEMA = Evaluator("json_schema", JsonSchemaOptions, True, _prepare)
