"""Converting each tool's result file, beside the loop that a user would write for it."""

import csv
import hashlib
import json
import random
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import OLOPROOF, Cost, Table, best_in_turn, peer_venv, report, timed_process

# Keeps DeepEval from reporting its use, or reading keys from a .env file.
QUIET = {"DEEPEVAL_TELEMETRY_OPT_OUT": "1", "DEEPEVAL_DISABLE_DOTENV": "1"}
WORDS = ["the", "order", "refund", "was", "sent", "to", "your", "account", "within", "days.\n"]
TIME = "2026-03-01T09:30:00+00:00"
USAGE = {"total": 412, "prompt": 300, "completion": 112, "cached": 0, "numRequests": 1}

Record = dict[str, Any]


def eval_tools() -> Path:
    """Return a Python with DeepEval and Inspect, whose pins and pytest plugins stay out of ours."""
    return peer_venv("eval-tools", "deepeval==4.3.7", "inspect-ai==0.3.299") / "python"


class Case(NamedTuple):
    name: str
    question: str
    answer: str
    reason: str
    score: float


def invent(count: int) -> Iterator[Case]:
    rng = random.Random(0)
    for number in range(count):
        question, answer, reason = (" ".join(rng.choices(WORDS, k=k)) for k in (40, 120, 40))
        yield Case(f"case-{number}", f"{number} {question}", answer, reason, rng.random())


def write_list(path: Path, outline: Record, items: Iterable[Record], indent: int | None) -> Path:
    """Write `outline` with `items` in place of its "ITEMS", never holding them all."""
    head, tail = json.dumps(outline, indent=indent).split('"ITEMS"')
    with path.open("w") as out:
        out.write(head + "[")
        for number, item in enumerate(items):
            out.write("," * (number > 0) + json.dumps(item, indent=indent))
        out.write("]" + tail)
    return path


def write_deepeval(folder: Path, count: int) -> Path:
    def record(case: Case) -> Record:
        metric = {"threshold": 0.5, "success": case.score >= 0.5, "score": case.score}
        metric |= {"strictMode": False, "flaky": False, "evaluationCost": 0.001}
        texts = {"reason": case.reason, "evaluationModel": "judge", "verboseLogs": case.answer}
        return {
            "name": case.name,
            "input": case.question,
            "actualOutput": case.answer,
            "success": case.score >= 0.5,
            "metricsData": [{"name": name} | metric | texts for name in ("Relevancy", "Tone")],
            "runDuration": 1.5,
        }

    return write_list(folder / "run.json", {"testCases": "ITEMS"}, map(record, invent(count)), None)


def inspect_header(count: int) -> Record:
    dataset = {"samples": count, "sample_ids": [f"case-{number}" for number in range(count)]}
    spec = {"created": TIME, "task": "support", "model": "acme/small", "config": {}}
    return {"version": 2, "status": "success", "eval": spec | {"dataset": dataset}}


def inspect_sample(case: Case, whole: bool) -> Record:
    score = {"value": "CI"[case.score < 0.5], "answer": case.answer, "explanation": case.reason}
    sample = {"id": case.name, "epoch": 1, "input": case.question, "target": "yes"}
    sample |= {"scores": {"grade": score}, "metadata": {}, "started_at": TIME, "total_time": 1.5}
    if not whole:
        return sample
    turns = [("user", case.question), ("assistant", case.answer)]
    messages = [{"role": role, "content": text} for role, text in turns]
    call = {"event": "model", "timestamp": TIME, "input": messages[:1], "output": messages[1]}
    return sample | {"messages": messages, "events": [call, {"event": "score", "score": score}]}


def write_inspect_json(folder: Path, count: int) -> Path:
    samples = (inspect_sample(case, whole=True) for case in invent(count))
    return write_list(folder / "log.json", inspect_header(count) | {"samples": "ITEMS"}, samples, 2)


def write_inspect_eval(folder: Path, count: int) -> Path:
    path = folder / "log.eval"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for case in invent(count):
            sample = inspect_sample(case, whole=True)
            archive.writestr(f"samples/{case.name}_epoch_1.json", json.dumps(sample))
        summaries = [inspect_sample(case, whole=False) for case in invent(count)]
        archive.writestr("summaries.json", json.dumps(summaries))
        archive.writestr("header.json", json.dumps(inspect_header(count)))
    return path


def write_promptfoo(folder: Path, count: int) -> Path:
    def record(case: Case) -> Record:
        rubric = {"type": "llm-rubric", "value": "Is polite", "metric": "Tone", "provider": "judge"}
        assertions = [rubric, {"type": "contains", "value": case.name, "metric": "Facts"}]
        verdict = {"pass": case.score >= 0.5, "score": case.score, "reason": case.reason}
        components = [verdict | {"assertion": each, "tokensUsed": USAGE} for each in assertions]
        named, variables = {"Tone": case.score, "Facts": case.score}, {"question": case.question}
        return {
            "gradingResult": verdict | {"namedScores": named, "componentResults": components},
            "namedScores": named,
            "prompt": {"raw": case.question, "label": "{{question}}"},
            "promptIdx": 0,
            "provider": {"id": "acme:small", "label": ""},
            "response": {"output": case.answer, "tokenUsage": USAGE},
            "score": case.score,
            "success": case.score >= 0.5,
            "testCase": {"vars": variables, "assert": assertions, "metadata": {"id": case.name}},
            "vars": variables,
            "failureReason": int(case.score < 0.5),
        }

    outline = {"results": {"version": 3, "results": "ITEMS"}}
    return write_list(folder / "results.json", outline, map(record, invent(count)), 2)


def write_lm_eval(folder: Path, count: int) -> Path:
    path = folder / "samples_quiz_2026-03-01T09-30-00.000001.jsonl"
    with path.open("w") as out:
        for number, case in enumerate(invent(count)):
            digest = hashlib.sha256(case.question.encode()).hexdigest()
            prompt, likelihoods = case.answer + case.question, [[str(-case.score), "False"]] * 4
            row = {
                "doc_id": number,
                "doc": {"question": case.question, "choices": WORDS[:4], "answer": 2},
                "target": "2",
                "arguments": {f"gen_args_{n}": {"arg_0": prompt, "arg_1": "A"} for n in range(4)},
                "resps": [[each] for each in likelihoods],
                "filtered_resps": likelihoods,
                "filter": "none",
                "metrics": ["acc", "acc_norm"],
                **dict.fromkeys(["doc_hash", "prompt_hash", "target_hash"], digest),
                **dict.fromkeys(["acc", "acc_norm"], float(case.score >= 0.5)),
            }
            out.write(json.dumps(row) + "\n")
    return path


class Job(NamedTuple):
    label: str
    source: list[str]
    write: Callable[[Path, int], Path]
    loop: str  # It has the `path` to read, and `write` for a row.
    needs_library: bool = False


PREAMBLE = """
import csv, json, sys
path, write = sys.argv[1], csv.writer(open(sys.argv[2], "w", newline="")).writerow
write(["case_id", "criterion", "score"])
"""
DEEPEVAL_LOOP = """
for case in json.load(open(path))["testCases"]:
    for metric in case["metricsData"]:
        write([case["name"], metric["name"], metric.get("score")])
        write([case["name"], metric["name"] + "_passed", int(metric["success"])])
"""
INSPECT_EVAL_LOOP = """
from inspect_ai.log import read_eval_log_sample_summaries
for sample in read_eval_log_sample_summaries(path):
    for name, score in sample.scores.items():
        write([sample.id, name, int(score.value == "C")])
"""
INSPECT_JSON_LOOP = """
for sample in json.load(open(path))["samples"]:
    for name, score in sample["scores"].items():
        write([sample["id"], name, int(score["value"] == "C")])
"""
PROMPTFOO_LOOP = """
for row in json.load(open(path))["results"]["results"]:
    scores = {"success": int(row["success"]), "score": row["score"], **row["namedScores"]}
    for name, score in scores.items():
        write([row["testCase"]["metadata"]["id"], name, score])
"""
LM_EVAL_LOOP = """
for row in map(json.loads, open(path)):
    for name in row["metrics"]:
        write(["quiz/" + row["doc_hash"], name, row[name]])
"""
JOBS = [
    Job("DeepEval", ["deepeval"], write_deepeval, DEEPEVAL_LOOP),
    Job("Inspect .eval", ["inspect"], write_inspect_eval, INSPECT_EVAL_LOOP, needs_library=True),
    Job("Inspect .json", ["inspect"], write_inspect_json, INSPECT_JSON_LOOP),
    Job("promptfoo", ["promptfoo", "--id-key", "id"], write_promptfoo, PROMPTFOO_LOOP),
    Job("lm-eval", ["lm-eval"], write_lm_eval, LM_EVAL_LOOP),
]


def agree(ours: Path, theirs: Path) -> bool:
    def value(row: dict[str, str]) -> float:
        return float(row.get("score") or row["passed"] == "true")

    def scores(path: Path) -> dict[tuple[str, str], float]:
        with path.open(newline="") as rows:
            return {(row["case_id"], row["criterion"]): value(row) for row in csv.DictReader(rows)}

    return scores(ours) == scores(theirs)


def race(job: Job, count: int, tries: int) -> list[object]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = job.write(folder, count)
        python = eval_tools() if job.needs_library else Path(sys.executable)

        def export() -> Cost:
            (folder / "ours.csv").unlink(missing_ok=True)
            command = [OLOPROOF, "scores", "export", *job.source, path, "ours.csv"]
            return timed_process(command, folder)

        def loop() -> Cost:
            return timed_process([python, "-c", PREAMBLE + job.loop, path, "loop.csv"], folder)

        best, peer = best_in_turn(export, loop, rounds=tries)
        if not agree(folder / "ours.csv", folder / "loop.csv"):
            raise RuntimeError(f"{job.label}: the adapter and the loop gave different scores")
        return [
            job.label,
            f"{path.stat().st_size / 2**20:.0f} MB",
            *(f"{cost.seconds:.2f} s, {cost.peak_mb:.0f} MB" for cost in (best, peer)),
            f"{peer.seconds / best.seconds:.1f}x",
        ]


def measure(quick: bool) -> list[Table]:
    count, tries = (2_000, 1) if quick else (100_000, 3)
    method = (
        f"`oloproof scores export` on {count:,} simulated cases, beside a plain loop that writes "
        "the same scores and checks nothing. The loop uses `json`, or Inspect's own reader of "
        f"summaries for `.eval`. Whole processes, start-up included: best of {tries}, with peak "
        "memory."
    )
    columns = ["Format", "File", "Oloproof", "Plain loop", "Speed-up"]
    return [Table("Result files", method, columns, [race(job, count, tries) for job in JOBS])]


if __name__ == "__main__":
    report(measure)
