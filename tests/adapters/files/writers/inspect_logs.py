"""Has Inspect write logs in the current folder, with a scripted solver and no model."""

from inspect_ai import Task, eval
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.log import ProvenanceData, invalidate_samples, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, match, mean, model_graded_qa, scorer
from inspect_ai.solver import solver

# Each sample's answer in its two epochs. None crashes the solver.
ANSWERS = {
    "right": ["yes", "yes"],
    "flaky": ["yes", "no"],
    "wrong": ["no", "no"],
    "crash": ["yes", None],
}


@solver
def scripted():
    async def solve(state, generate):
        answer = state.metadata["answers"][state.epoch - 1]
        if answer is None:
            raise RuntimeError("CONTENT of an error")
        state.output = ModelOutput.from_content("scripted", f"CONTENT {answer}")
        return state

    return solve


@scorer(metrics={"*": [mean()]})
def style():
    async def score(state, target):
        tone = float("nan") if state.sample_id == "wrong" else 2 + state.epoch
        return Score(value={"brief": True, "tone": tone}, explanation="CONTENT of a reason")

    return score


def samples(named=True):
    return [
        Sample(
            id=name if named else None,
            input="CONTENT of a question",
            target="yes",
            metadata={"answers": answers, "note": "CONTENT of metadata"},
        )
        for name, answers in ANSWERS.items()
    ]


def run(folder, dataset, scorers, **options):
    task = Task(dataset, solver=scripted(), scorer=scorers)
    return eval(task, model="none", log_dir=folder, display="none", **options)[0]


for form in ("eval", "json"):
    scorers = [match(), match(location="begin"), style()]
    run(form, samples(), scorers, epochs=2, fail_on_error=False, log_format=form)
run("stopped", samples()[::-1], match(), epochs=2, max_samples=1)

log = run("invalidated", samples(), match())
spoiled = [sample.uuid for sample in log.samples if sample.id == "right"]
write_eval_log(invalidate_samples(log, spoiled, ProvenanceData(author="release-team")))

shuffled = MemoryDataset(samples(named=False))
shuffled.shuffle(seed=1)
run("shuffled", shuffled, match())

replies = [ModelOutput.from_content("mockllm", f"CONTENT {text}") for text in ("GRADE: C", "hm")]
for reply in replies:
    reply.usage = ModelUsage()  # Or else it would fetch a tokenizer to count with.
roles = {"grader": get_model("mockllm/judge", custom_outputs=replies)}
run("graded", samples()[:2], [model_graded_qa(), match()], model_roles=roles, max_samples=1)
