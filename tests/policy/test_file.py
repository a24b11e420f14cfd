import pytest

from oloproof import InputError, compare, read_policy, read_scores
from tests.builders import rows_of, upload

RUN = read_scores(
    rows_of([1, 0], "ok") + rows_of([1, 2], "cost", (0, 5)) + rows_of([1, 0], "tone", judge="j")
)
CLEAN = "version: 1\nrules:\n  - id: good\n    metric: ok\n    min: 0.6\n"


def refusal(text):
    with pytest.raises(InputError) as caught:
        compare(RUN, RUN, upload(text, "p.yaml"))
    return str(caught.value)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("id: b, metric: ok, mn: 0.5", 'Did you mean "min"?'),
        ("id: b, metric: ok, min: 0.9, min: 0.1", "already set"),
        ("id: b, metric: ok, min: 0.9, MIN: 0.1", "twice"),
        ("id: good, metric: ok, min: 0.5", "used twice"),
        ("id: b, metric: okay, min: 0.5", 'Did you mean "ok"?'),
        ("id: b, metric: ok", "exactly one"),
        ("id: b, metric: ok, min: 0.1, max: 0.9", "exactly one"),
        ("id: b, metric: ok, min: 90", "off the scale 0..1"),
        ("id: b, metric: cost, max: -1", "off the scale 0..5"),
        ("id: b, metric: ok, min: 90%", "plain number"),
        ("id: b, metric: ok, min: true", "plain number"),
        ("id: b, metric: ok, min: .nan", "plain number"),
        ("id: b, metric: ok, min: 0,9", "unknown key"),
        ("id: b, metric: ok, kind: non_inferiority, margin: 5", "spans all"),
        ("id: b, metric: ok, kind: equivalence, margin: 1", "spans all"),
        ("id: b, metric: ok, kind: non_inferiority, margin: -0.1", "greater than 0"),
        ("id: b, metric: ok, kind: non_inferiority", "needs a margin"),
        ("id: b, metric: ok, kind: superiority, margin: 0.1", "takes no margin"),
        ("id: b, metric: ok, kind: better", "'superiority'"),
        ("id: b, metric: cost, kind: superiority", "needs a direction"),
        ("id: b, metric: cost, kind: non_inferiority, margin: 1", "needs a direction"),
        ("id: b, metric: cost, kind: superiority, direction: max", "'maximize' or 'minimize'"),
        ("id: b, metric: cost, max_failures: 0", "counts verdicts"),
        ("id: b, metric: ok, max_failures: 0.5", "integer"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line(rule, words):
    message = refusal(f"{CLEAN}  - {{{rule}}}\n")

    assert message.startswith("p.yaml, line 6: ")
    assert words in message


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("confidence: 0.9", 'Did you mean "confidence_level"?'),
        ("confidence_level: 95", "less than"),
        ("version: 1", "already set on line 1"),
        ("block_on: [FAIL]", "INSUFFICIENT_EVIDENCE must be in exactly one"),
        ("block_on: [FAIL, INSUFFICIENT_EVIDENCE]\nwarn_on: [FAIL]", "exactly one"),
        ("warn_on: [PASS]", "'FAIL' or"),
        ("metrics: {tone: {measured: true}}", "not measured"),
        ("metrics: {tones: {measured: true}}", 'Did you mean "tone"?'),
        ("metrics: {cost: {correct_with_labels: true}}", "only a pass/fail"),
        ("metrics: {ok: {method: bootstrp}}", 'Did you mean "bootstrap"?'),
        ("metrics: {ok: {correct_with_labels: true}}\ngroup_by: (c)", "independent cases"),
        ("group_by: c", "with a capture"),
        ("group_by: (c", "with a capture"),
        ("\tearly_stopping: true", "not valid YAML"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(setting, words):
    message = refusal(f"{CLEAN}{setting}\n")

    assert message.startswith("p.yaml, line 6: ")
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "expected `key: value`"),
        ("version: 1\n", '"rules" is required'),
        ("rules: []\n", "no rules"),
        (CLEAN.replace("version: 1", "version: 2"), '"version" should be 1'),
        (CLEAN + "    direction: maximize\nmetrics: {ok: {direction: minimize}}", "both maximize"),
        (CLEAN + "#" * 2**20, "limit of 1 MiB"),
        ("a: &a [*a]", "too deeply"),
        ("a: " + "[" * 5000, "too deeply"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12)),
            "aliases",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused(text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "  \r\n\r\n"),
        "# Release bar\n---\n" + CLEAN,
        CLEAN.replace("rules", "RULES").replace("min", "Min"),
        CLEAN.replace("0.6", "6e-1"),
        CLEAN.replace("0.6", ".60"),
        CLEAN + "confidence_level: 0.95\nearly-stopping: no\nmetrics:\nwarn_on:\n",
        "rules: [{<<: {metric: ok, min: 0.1}, id: good, min: 0.6}]",
        '{"rules": [{"id": "good", "metric": "ok", "min": 0.6}]}',
    ],
)
def test_everyday_spellings_are_the_same_policy(text):
    assert read_policy(upload(text)) == read_policy(upload(CLEAN))


@pytest.mark.parametrize("name", ["007", "1.10", "no", "true", "2026-01-05", "12"])
def test_a_name_stays_as_it_was_written(name):
    assert read_policy(upload(CLEAN.replace("good", name))).rules[0].id == name
