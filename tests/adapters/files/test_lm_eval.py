import pytest

import oloproof
from oloproof.testing import check_source
from tests.adapters.files.support import (
    MARKER,
    TIME,
    doc_hash,
    lm_eval_results,
    refusal,
    values,
    write_json,
    write_lines,
)
from tests.adapters.files.support import lm_eval_row as row


@pytest.fixture
def logged(tmp_path):
    """Write each task's rows and the results file, and return the latter."""

    def write(documents=None, stem="results", config=(), higher_is_better=(), **tasks):
        for task, rows in tasks.items():
            write_lines(tmp_path / f"samples_{task}_{TIME}.jsonl", rows)
        counts = {task: len({each["doc_id"] for each in rows}) for task, rows in tasks.items()}
        results = lm_eval_results(documents or counts, config, higher_is_better)
        return write_json(tmp_path / f"{stem}_{TIME}.json", results)

    return write


def read(path, **options):
    return oloproof.read_source("lm-eval", results=path, **options)


def case(task, doc):
    return f"{task}/{doc_hash(doc)}"


def test_a_groups_tasks_share_criteria_and_keep_their_cases_apart(logged, tmp_path):
    write_lines(tmp_path / "samples_mmlu_law_2020-01-01T00-00-00.jsonl", [row(5, acc=0.0)])
    path = logged(mmlu_law=[row(0, acc=1.0)], mmlu_world_religions=[row(0, acc=0.0)])

    run = read(path)

    assert values(run, "acc") == {case("mmlu_law", 0): 1, case("mmlu_world_religions", 0): 0}
    assert run.instruments["acc"].kind == "pass_fail"
    assert values(read(path, task=["mmlu_law"]), "acc") == {case("mmlu_law", 0): 1}
    assert 'Did you mean "mmlu_law"' in refusal("lm-eval", results=path, task=["mmlu_lwa"])


def test_a_case_has_no_row_under_another_tasks_metric(logged):
    run = read(logged(arc=[row(0, acc=1.0)], sums=[row(0, exact_match=0.0)]))

    assert values(run, "acc") == {case("arc", 0): 1}


def test_each_filter_is_a_criterion_and_no_repeat(logged):
    run = read(logged(sums=[row(0, filter="strict", acc=0.0), row(0, filter="lax", acc=1.0)]))

    assert dict(run.table.select("criterion", "value").rows()) == {"acc,strict": 0, "acc,lax": 1}


def test_a_document_keeps_its_id_when_the_dataset_shifts(logged):
    before = read(logged(sums=[row(0, "a", acc=1.0), row(1, "b", acc=0.0)]))
    after = read(logged(sums=[row(0, "b", acc=0.0), row(1, "a", acc=1.0)]))

    assert before.id == after.id


def test_identical_documents_are_refused_and_positions_offered(logged):
    path = logged(sums=[row(0, "twin", acc=1.0), row(1, "twin", acc=0.0)])

    assert "lines 1 and 2" in refusal("lm-eval", results=path)
    assert "--id-key doc_id" in refusal("lm-eval", results=path, repeats="mean")
    assert "--fixed-order" in refusal("lm-eval", results=path, id_key="doc_id")
    run = read(path, id_key="doc_id", fixed_order=True)
    assert values(run, "acc") == {"sums/0": 1, "sums/1": 0}


def test_an_older_file_is_read_unless_a_document_recurs(logged):
    old = {key: value for key, value in row(0, acc=1.0).items() if key not in ("filter", "metrics")}

    assert values(read(logged(sums=[old])), "acc") == {case("sums", 0): 1}
    assert "line 2: document 0 comes again" in refusal("lm-eval", results=logged(sums=[old, old]))


def test_what_is_not_the_mean_of_a_number_is_skipped_by_name(logged):
    metrics = {"bleu": [MARKER, MARKER], "f1": [0, 1], "perplexity": -2.5, "typical": 0.5}
    config = {"metric_list": [{"metric": "def typical(items): ...", "aggregation": "median"}]}

    path = logged(config=config, sums=[row(0, acc=1.0, **metrics)])

    run = check_source("lm-eval", private=[MARKER], results=path)

    assert list(run.instruments) == ["acc"]
    assert '"bleu", "f1", "perplexity", "typical"' in " ".join(run.notes)
    assert '"bleu"' in refusal("lm-eval", results=logged(config=config, sums=[row(0, **metrics)]))


def test_a_value_that_is_no_finite_number_is_missing(logged):
    given = [1.0, float("nan"), float("inf"), None, MARKER]

    run = read(logged(sums=[row(n, acc=value) for n, value in enumerate(given)]))

    assert [values(run, "acc")[case("sums", n)] for n in range(5)] == [1, None, None, None, None]


def test_rows_may_differ_in_their_metrics(logged):
    run = read(logged(sums=[row(0, acc=1.0), row(1, followed=False, acc=0.0), row(2, acc=1.0)]))

    assert [values(run, "acc")[case("sums", n)] for n in range(3)] == [1, 0, 1]
    assert values(run, "followed") == {case("sums", 1): 0}


def test_other_metrics_need_a_scale_and_keep_their_direction(logged):
    path = logged(higher_is_better={"edits": False}, sums=[row(0, edits=42.0)])

    assert "--scale" in refusal("lm-eval", results=path)
    instrument = read(path, scale=(0, 100)).instruments["edits"]
    assert (instrument.scale, instrument.lower_is_better) == ((0, 100), True)


def test_an_accuracy_that_is_a_probability_is_a_score(logged):
    instrument = read(logged(truthfulqa_mc2=[row(0, acc=0.37)])).instruments["acc"]

    assert (instrument.kind, instrument.scale) == ("score", (0, 1))


def test_looser_scoring_is_another_evaluator_and_a_memory_address_is_not(logged):
    def instrument(ignore_case=False, pattern="strict", address="0x7f01"):
        steps = [{"function": f"<function extract at {address}>", "regex_pattern": pattern}]
        config = {
            "metric_list": [{"metric": "exact_match", "ignore_case": ignore_case}],
            "filter_list": [{"name": "none", "filter": steps}],
        }
        run = read(logged(config=config, sums=[row(0, exact_match=1.0)]))
        return run.instruments["exact_match"]

    assert instrument() == instrument(address="0x7f02")
    assert instrument(ignore_case=True) != instrument() != instrument(pattern="lax")


def test_fewer_rows_than_the_results_file_counts_are_refused_unless_meant(logged):
    path = logged(documents={"sums": 3, "lost": 1}, sums=[row(0, acc=1.0)])

    message = refusal("lm-eval", results=path)

    assert '"sums" has 1 of 3 documents; "lost" has no samples file' in message
    assert "1 of 3" in " ".join(read(path, partial=True).notes)


def test_a_file_cut_between_two_filters_is_refused(logged):
    config = {"filter_list": [{"name": "strict"}, {"name": "lax"}]}
    path = logged(config=config, sums=[row(0, filter="strict", acc=1.0)])

    assert "incomplete" in refusal("lm-eval", results=path)


def test_a_samples_file_is_counted_by_its_results_file_under_any_stem(logged, tmp_path):
    results = logged(documents={"sums": 2}, stem="nightly", sums=[row(0, acc=1.0)])
    samples = tmp_path / f"samples_sums_{TIME}.jsonl"
    assert "1 of 2" in refusal("lm-eval", results=samples)

    results.unlink()
    assert "unnoticed" in " ".join(read(samples).notes)


def test_totals_alone_ask_for_log_samples(logged):
    assert "--log_samples" in refusal("lm-eval", results=logged(documents={"sums": 1}))


def test_a_renamed_file_is_refused(tmp_path):
    path = write_lines(tmp_path / "before.jsonl", [row(0, acc=1.0)])

    assert "samples_<task>_<time>.jsonl" in refusal("lm-eval", results=path)
