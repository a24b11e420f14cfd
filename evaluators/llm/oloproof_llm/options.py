"""What a project file can say about a judge."""

from pydantic import AnyHttpUrl, Field, JsonValue, field_validator

from oloproof import quoted
from oloproof_basic.fields import OutputOptions, Scale

# These shape the question or the answer, so each has an option of its own or is fixed.
_RESERVED = ("messages", "model", "n", "response_format", "stream", "temperature")


class JudgeOptions(OutputOptions):
    """Has a model apply a rubric to the output."""

    base_url: AnyHttpUrl = Field(
        description="The endpoint, up to `/chat/completions`, such as http://localhost:8080/v1."
    )
    model: str = Field(min_length=1, description="The model's name at that endpoint.")
    rubric: str = Field(pattern=r"\S", description="What the judge is to decide, and how.")
    scale: Scale | None = Field(
        None, description="The lowest and highest score. Without it, the judge says pass or fail."
    )
    case_fields: tuple[str, ...] = Field(
        ("input",), description="The fields of the case that the judge is shown."
    )
    temperature: float | None = Field(
        0, ge=0, description="The sampling temperature, or null for a model that takes none."
    )
    parameters: dict[str, JsonValue] = Field(
        {}, description="Further fields of the request, such as `max_tokens` or `seed`."
    )
    structured: bool = Field(
        True, description="Send the reply's JSON schema. Turn it off if the endpoint takes none."
    )
    api_key_env: str | None = Field(
        None, description="The environment variable that holds the key. By default none is sent."
    )
    retries: int = Field(
        4, ge=0, description="Further tries after a rate limit, server error or lost connection."
    )
    requests_per_minute: float | None = Field(
        None, gt=0, description="Space requests out to this rate, retries included."
    )

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, url: AnyHttpUrl) -> AnyHttpUrl:
        if url.username or url.password or url.query or url.fragment:
            raise ValueError(
                "takes a host and path only. A key goes in the variable that `api_key_env` names"
            )
        if (url.path or "").rstrip("/").endswith("/chat/completions"):
            raise ValueError("should end before `/chat/completions`")
        return url

    @field_validator("parameters")
    @classmethod
    def _check_parameters(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in parameters:
            if name in _RESERVED:
                raise ValueError(f"cannot hold {quoted(name)}, which the judge sets itself")
        return parameters
