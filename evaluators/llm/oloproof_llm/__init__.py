"""The `llm_judge` evaluator: a model behind any OpenAI-compatible endpoint applies a rubric."""

from oloproof import Evaluator, hookimpl


@hookimpl
def oloproof_evaluators() -> list[Evaluator]:
    from oloproof_llm.judge import prepare
    from oloproof_llm.options import JudgeOptions

    return [Evaluator(name="llm_judge", options=JudgeOptions, measured=False, prepare=prepare)]
