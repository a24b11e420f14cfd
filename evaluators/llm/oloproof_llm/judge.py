"""Makes a judge ready: its identity, and the function that scores one case."""

from typing import Any

from oloproof import Criterion, OloproofError, Scorer, Setting, Trial, digest_of
from oloproof_basic.fields import pick
from oloproof_llm.options import JudgeOptions
from oloproof_llm.prompt import instructions, material, read_reply, reply_format
lazy from oloproof_llm.endpoint import Endpoint  # The client takes a second to import.


def prepare(options: JudgeOptions, setting: Setting) -> Scorer:
    endpoint = Endpoint(options, setting.timeout_s)
    system = {"role": "system", "content": instructions(options.rubric, options.scale)}
    request: dict[str, Any] = {"model": options.model, **options.parameters}
    if options.temperature is not None:
        request["temperature"] = options.temperature
    if options.structured:
        request["response_format"] = reply_format(options.scale)

    async def score(trial: Trial) -> float | bool:
        case = {name: pick(trial.case, name, "case") for name in options.case_fields}
        user = {"role": "user", "content": material(case, options.output_of(trial))}
        reply = await endpoint.complete({**request, "messages": [system, user]})
        value = read_reply(reply.text, options.scale)
        if value is None and reply.cut_short:
            raise OloproofError(
                "The judge ran out of tokens before its verdict. Raise the limit in `parameters`, "
                "such as `max_tokens`."
            )
        if value is None:
            raise OloproofError("The judge's reply held no verdict that could be read.")
        return value

    # The endpoint counts too: many servers answer to any model name with the one they hold.
    instrument = [str(options.base_url).rstrip("/"), system, request]
    shown = [options.case_fields, options.output]
    criterion = Criterion(
        setting.criterion,
        scale=options.scale,
        pass_fail=options.scale is None,
        judge=options.model,
        judge_version=digest_of([instrument, shown])[:16],
    )
    return Scorer(criterion, score)
