"""Whatever a file has suffered, reading it ends in a run or in an error that quotes nothing."""

import copy
import json
import random
from pathlib import Path

import pytest

import oloproof
from tests.adapters.files import support as make
from tests.adapters.files.support import MARKER, TIME

ROUNDS = 80
DEEP = "deep nesting goes here"
# No bare text holds the marker, since as a name it would rightly be shown.
STRANGE = [
    *(None, True, -1, 0, 2, 0.5, 2**63, 10**400, 1e308, float("nan"), float("-inf")),
    *("", " ", "text", "\ud83d", "\x1b[2J\0", "x" * 2000, DEEP),
    *([], [None], [[MARKER]], {}, {"key": [MARKER]}),
]

RUBRIC = {"type": "llm-rubric", "value": MARKER, "metric": "Tone", "provider": {"id": "judge"}}
GROUP = {"type": "assert-set", "metric": "Group", "threshold": 0.5, "assert": [RUBRIC]}
ROWS = [
    make.promptfoo_row("a", 0.5, [GROUP], test={"options": {"repeat": 1}}, repeatIndex=0),
    make.promptfoo_row("b", 1),
]
SAMPLES = [make.inspect_sample("a", "C"), make.inspect_sample("b", {"tone": 0.5}, error=None)]
HEADER = make.inspect_header(
    ["a", "b"],
    epochs=1,
    scorers=[{"name": "grade", "options": {"model_role": "grader"}}],
    model_roles={"grader": {"model": "judge", "config": {"seed": 1}}},
)
METRICS = [make.deepeval_metric(0.5, evaluationModel="judge"), make.deepeval_metric(1, "Tone")]
CONFIG = {
    "metric_list": [{"metric": "acc", "aggregation": "mean"}],
    "filter_list": [{"name": "none", "filter": []}],
}
# The first file of each is the one to name.
FORMATS = {
    "deepeval": {
        "run.json": {"testCases": [make.deepeval_case(n, *METRICS) for n in "ab"], "testPassed": 2}
    },
    "inspect json": {"log.json": HEADER | {"samples": SAMPLES}},
    "inspect eval": {"log.eval": {"header.json": HEADER, "summaries.json": SAMPLES}},
    "promptfoo json": {"results.json": make.promptfoo_file(ROWS, runtimeOptions={"repeat": 1})},
    "promptfoo jsonl": {"results.jsonl": ROWS},
    "lm-eval": {
        f"results_{TIME}.json": make.lm_eval_results({"sums": 2}, CONFIG, {"acc": True}),
        f"samples_sums_{TIME}.jsonl": [make.lm_eval_row(n, acc=1.0, f1=[MARKER]) for n in (0, 1)],
    },
}


def slots(node):
    for key in range(len(node)) if isinstance(node, list) else list(node):
        yield node, key
        if isinstance(node[key], list | dict):
            yield from slots(node[key])


def retyped(document, rng):
    document = json.loads(json.dumps(document))
    node, key = rng.choice(list(slots(document)))
    if rng.random() < 0.15:
        del node[key]
    else:
        node[key] = copy.deepcopy(rng.choice(STRANGE))
    return document


def battered(data, rng):
    at, span = rng.randrange(len(data)), rng.randrange(1, 9)
    cut, dropped = data[:at], data[:at] + data[at + span :]
    return rng.choice([cut, dropped, cut + rng.randbytes(1) + data[at + 1 :], cut + data])


def write(path: Path, document, nesting=1):
    def text(value):
        deep = "[" * nesting + "]" * nesting
        return json.dumps(value).replace(f'"{DEEP}"', deep).encode()

    if path.suffix == ".eval":
        make.write_zip(path, {name: text(member) for name, member in document.items()})
    else:
        path.write_bytes(b"\n".join(map(text, document if path.suffix == ".jsonl" else [document])))


@pytest.mark.parametrize("damage", ["types", "bytes"])
@pytest.mark.parametrize("form", FORMATS)
def test_a_damaged_file_ends_in_a_run_or_a_clean_refusal(tmp_path, form, damage):
    rng, files = random.Random(f"{form} {damage}"), FORMATS[form]
    source = oloproof.installed_plugins().sources[form.split()[0]]
    options = {source.arguments[0]: tmp_path / next(iter(files)), "scale": (0, 1)}
    outcomes = set()

    for _ in range(ROUNDS):
        for name, document in files.items():
            write(tmp_path / name, document)
        path = tmp_path / rng.choice(list(files))
        if damage == "types":
            write(path, retyped(files[path.name], rng), rng.choice([400, 900, 5000]))
        else:
            path.write_bytes(battered(path.read_bytes(), rng))
        try:
            run = oloproof.read_source(source.name, **options)
            outcomes.add("run")
            said = " ".join(run.notes)
        except oloproof.InputError as error:
            outcomes.add("refusal")
            said = str(error)
        assert MARKER not in said
        assert said.replace("\n", "").isprintable()

    assert outcomes == {"run", "refusal"}


@pytest.mark.parametrize(
    "spec",
    [
        {"epochs": 2**63},
        {"scorers": [{"name": "\ud83d"}]},
        {"scorers": [{"name": "grade", "options": {"model": "\ud83d"}}]},
    ],
    ids=["repeats", "criterion", "judge"],
)
def test_values_that_no_table_can_hold_are_bad_input(tmp_path, spec):
    log = make.inspect_header(["a"], **spec) | {"samples": SAMPLES[:1]}

    assert "log.json" in make.refusal("inspect", log=make.write_json(tmp_path / "log.json", log))
