"""Small files in each tool's format, and ways to look at what comes of them."""

import hashlib
import json
import zipfile

import pytest

import oloproof

MARKER = "CONTENT"
TIME = "2026-03-01T09-30-00.000001"


def values(run, criterion):
    rows = run.table.filter(criterion=criterion)
    return dict(zip(rows["case_id"], rows["value"], strict=True))


def refusal(source, **options):
    """Return the message that a source is refused with, which must quote no content."""
    with pytest.raises(oloproof.InputError) as caught:
        oloproof.read_source(source, **options)
    assert MARKER not in str(caught.value)
    return str(caught.value)


def write_json(path, document):
    path.write_text(json.dumps(document))
    return path


def write_lines(path, rows):
    path.write_bytes("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode())
    return path


def write_zip(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name)
            text = member if isinstance(member, bytes) else json.dumps(member)
            archive.writestr(entry, text, compression)
    return path


def deepeval_metric(score, name="Bias", threshold=0.5, **fields):
    entry = {"name": name, "score": score, "threshold": threshold, "reason": MARKER}
    if threshold is not None:
        entry["success"] = score is not None and score >= threshold
    return {key: value for key, value in (entry | fields).items() if value is not None}


def deepeval_case(name, *metrics, **fields):
    content = {"input": MARKER, "actualOutput": MARKER, "metadata": {MARKER: MARKER}}
    return {"name": name, **content, "metricsData": list(metrics), **fields}


def inspect_sample(sample_id, value, epoch=1, scorer="grade", **fields):
    score = {"value": value, "answer": MARKER, "explanation": MARKER, "metadata": {"a": MARKER}}
    content = {"input": MARKER, "target": MARKER, "metadata": {MARKER: MARKER}}
    return {"id": sample_id, "epoch": epoch, **content, "scores": {scorer: score}, **fields}


def inspect_header(ids, epochs=None, status="success", shuffled=False, **spec):
    dataset = {"samples": 1000, "sample_ids": ids, "shuffled": shuffled}
    config = {"epochs": epochs} if epochs else {}
    spec = {"model": "acme/small", "dataset": dataset, "config": config, **spec}
    return {"version": 2, "status": status, "eval": spec}


def promptfoo_row(name, score=1.0, assertions=None, column=0, provider="echo", test=(), **fields):
    """A graded row, in which every assertion scored `score`."""
    if assertions is None:
        assertions = [{"type": "contains", "value": MARKER, "metric": "Facts"}]
    components = [
        {"pass": score == 1, "score": score, "reason": MARKER, "assertion": assertion}
        for assertion in assertions
    ]
    test = {
        "description": MARKER,
        "vars": {"question": f"{MARKER} {name}"},
        "metadata": {"id": name, "note": MARKER},
        "assert": assertions,
        **dict(test),
    }
    return {
        "promptIdx": column,
        "provider": {"id": provider, "label": ""},
        "prompt": {"raw": MARKER, "label": MARKER},
        "response": {"output": MARKER},
        "testCase": test,
        "success": score == 1,
        "score": score,
        "namedScores": {each["metric"]: score for each in assertions if "metric" in each},
        "gradingResult": {"reason": MARKER, "componentResults": components},
        **({"failureReason": 0} if score == 1 else {"failureReason": 1, "error": MARKER}),
        **fields,
    }


def promptfoo_file(rows, **fields):
    results = {"version": 3, "prompts": [{"label": MARKER}], "results": rows}
    return {"results": results | {"stats": {"successes": len(rows)}}, "config": MARKER, **fields}


def doc_hash(doc):
    return hashlib.sha256(str(doc).encode()).hexdigest()


def lm_eval_row(doc_id, doc=None, filter="none", **metrics):
    content = {"doc": {"q": MARKER}, "target": MARKER, "resps": [[f"{MARKER}\u2028\x85"]]}
    digest = doc_hash(doc_id if doc is None else doc)
    names = {"filter": filter, "metrics": list(metrics), "doc_hash": digest}
    return {"doc_id": doc_id, **content, **names, **metrics}


def lm_eval_results(documents, config=(), higher_is_better=()):
    """`documents` maps each task to its number of documents."""
    return {
        "configs": {task: {"doc_to_text": MARKER, **dict(config)} for task in documents},
        "higher_is_better": {task: dict(higher_is_better) for task in documents},
        "n-samples": {task: {"original": 999, "effective": n} for task, n in documents.items()},
    }
