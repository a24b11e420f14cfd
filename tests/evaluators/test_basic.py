import asyncio
import inspect
import py_compile
import sys
import textwrap

import pytest

from oloproof import InputError, OloproofError, Setting, Trial, installed_plugins
from oloproof.testing import check_evaluator


@pytest.fixture
def prepare(tmp_path):
    def prepare(kind, **options):
        evaluator = installed_plugins().evaluators[kind]
        return evaluator.prepare(evaluator.options(**options), Setting("c", tmp_path, 0.5))

    return prepare


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))

    return write


def score(scorer, output, **case):
    value = scorer.score(Trial(case, output, 0.25))
    return asyncio.run(value) if inspect.isawaitable(value) else value


@pytest.mark.parametrize(
    ("output", "expected", "passes"),
    [
        (" Paris\n", "Paris", True),
        ("paris", "Paris", False),
        ("e\u0301", "é", True),
        (42.0, 42, True),
        (42, "42", True),
        (True, "TRUE", True),
        ("007", "7", False),
        ("1.0", "1", False),
        (True, 1, False),
        (None, "", False),
        ({"a": [1, "x"]}, {"a": [1, "x"]}, True),
        ({"a": [True]}, {"a": [1]}, False),
        ([1], [1, 2], False),
    ],
)
def test_exact_match(prepare, output, expected, passes):
    assert score(prepare("exact_match"), output, expected=expected) is passes


@pytest.mark.parametrize(
    ("kind", "options", "output", "value"),
    [
        ("exact_match", {"expected": "gold.0", "ignore_case": True}, "RED", True),
        ("contains", {"expected": "gold"}, "red and blue", True),
        ("contains", {"expected": "gold"}, "red", False),
        ("contains", {"expected": "gold", "absent": True}, "red", False),
        ("contains", {"expected": "gold", "absent": True}, "green", True),
        ("contains", {"text": 'say "é"'}, {"reply": ['I say "é"']}, True),
        ("contains", {"text": "reply"}, {"reply": "no"}, False),
        ("regex", {"pattern": r"\d{3}", "output": "a.1"}, {"a": ["", "no. 123"]}, True),
        ("regex", {"pattern": "^sorry", "ignore_case": True, "absent": True}, "Sorry", False),
        ("json_schema", {"schema": {"required": ["a"]}}, {"a": 1}, True),
        ("json_schema", {"schema": {"required": ["a"]}}, '{"b": 1}', False),
        ("json_schema", {"schema": {}}, "not JSON", False),
        ("json_schema", {"schema": {}}, "NaN", False),
        ("measure", {"output": "usage.cost", "scale": [0, 1]}, {"usage": {"cost": 7}}, 7),
        ("measure", {"scale": [0, 1]}, True, 1),
        ("latency", {}, None, 0.25),
    ],
)
def test_scores(prepare, kind, options, output, value):
    assert score(prepare(kind, **options), output, gold=["red", "blue"]) == value


@pytest.mark.parametrize(
    ("kind", "options", "output"),
    [
        ("exact_match", {"expected": "absent"}, "a"),
        ("exact_match", {"output": "answer"}, "a"),
        ("contains", {}, "anything holds the empty text"),
        ("contains", {"text": "secret", "absent": True}, None),
        ("measure", {"scale": [0, 1]}, "0.5"),
    ],
)
def test_what_cannot_be_scored_is_neither_a_pass_nor_a_fail(prepare, kind, options, output):
    with pytest.raises(OloproofError):
        score(prepare(kind, **options), output, expected="")


def test_only_the_users_function_needs_validating():
    kinds = ["exact_match", "contains", "regex", "json_schema", "measure", "latency", "python"]
    assert [kind for kind in kinds if not installed_plugins().evaluators[kind].measured] == [
        "python"
    ]


def test_options_are_part_of_the_instrument(prepare, write):
    def schema_in_file(text):
        write("schema.json", text)
        return prepare("json_schema", schema="schema.json").criterion

    assert prepare("regex", pattern="a").criterion != prepare("regex", pattern="a|b").criterion
    assert prepare("exact_match").criterion == prepare("exact_match", expected="expected").criterion
    assert schema_in_file('{"type": "object"}') != schema_in_file("{}")
    assert prepare("latency").criterion.scale == (0, 0.5)


def test_a_schema_is_never_fetched(prepare, write, tmp_path):
    write("other.json", "{}")
    scorer = prepare("json_schema", schema={"$ref": (tmp_path / "other.json").as_uri()})
    with pytest.raises(InputError, match="which it does not hold"):
        score(scorer, {})


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_function_gets_the_case_the_output_and_its_config(prepare, write, capsys, kind):
    write("checks.py", f"{kind} add(case, out, more): print('hi'); return case['n'] + out + more")
    scorer = prepare("python", callable="checks:add", scale=[0, 9], config={"more": 4})
    assert score(scorer, 2, n=1) == 7
    assert (scorer.criterion.judge, scorer.criterion.scale) == ("python:checks:add", (0, 9))
    assert capsys.readouterr() == ("", "hi\n")


@pytest.mark.parametrize("edited", ["top.py", "lib/late.py", "lib/sibling.py", "bar.txt", "refs/a"])
def test_all_of_a_functions_code_and_data_is_its_identity(prepare, write, edited):
    write("top.py", "1")
    write("lib/sibling.py", "1")
    write("lib/late.py", "from . import sibling")
    write("bar.txt", "1")
    write("refs/a", "1")
    write(
        "checks.py",
        """
        import top
        from pathlib import Path
        BAR = Path(__file__).with_name("bar.txt").read_text()

        def check(case, output):
            import lib.late
            return bool(lib.late and Path(__file__).with_name("refs").joinpath("a").read_text())
        """,
    )
    before = prepare("python", callable="checks:check", depends_on=["refs"])
    assert score(before, "") is True
    write("unrelated.py", "")
    assert (
        prepare("python", callable="checks:check", depends_on=["refs"]).criterion
        == before.criterion
    )

    write(edited, "2")
    assert (
        prepare("python", callable="checks:check", depends_on=["refs"]).criterion
        != before.criterion
    )


def test_an_edited_function_is_loaded_afresh_and_the_old_one_is_undisturbed(prepare, write):
    write("checks.py", "import helper\ndef check(case, output): return helper.N")
    scorers = []
    for number in (1, 2):
        write("helper.py", f"N = {number}")
        scorers.append(prepare("python", callable="checks:check", scale=[0, 9]))
    assert [score(scorer, "") for scorer in scorers] == [1, 2]


@pytest.mark.parametrize(
    "source",
    [
        "from shop import limits\ncheck = lambda case, output: limits.N",
        "lazy from shop import limits\ncheck = lambda case, output: limits.N",
        "def check(case, output):\n    import shop.limits\n    return shop.limits.N",
        "from shop.rules import check",
    ],
)
def test_a_compiled_helper_under_src_is_part_of_the_function(
    prepare, write, tmp_path, monkeypatch, source
):
    write("checks.py", source)
    write("src/shop/__init__.py", "")
    write("src/shop/rules.py", "lazy from .limits import N\ncheck = lambda case, output: N")
    monkeypatch.syspath_prepend(tmp_path / "src")
    scorers = []
    for number in (1, 2):
        write("src/shop/limits.py", f"N = {number}")
        for file in tmp_path.glob("src/shop/*.py"):
            py_compile.compile(file)
        scorers.append(prepare("python", callable="checks:check", scale=[0, 9]))
        assert score(scorers[-1], "") == number

    assert scorers[0].criterion != scorers[1].criterion


def test_a_compiled_module_imported_by_name_must_be_declared(prepare, write, tmp_path, monkeypatch):
    write("checks.py", "import importlib\ncheck = lambda *_: importlib.import_module('by_name').OK")
    write("src/by_name.py", "OK = True")
    py_compile.compile(tmp_path / "src/by_name.py")
    monkeypatch.syspath_prepend(tmp_path / "src")

    with pytest.raises(InputError, match=r'read "src/by_name\.py"'):
        score(prepare("python", callable="checks:check"), "")
    del sys.modules["by_name"]


def test_a_file_read_while_scoring_must_be_declared(prepare, write, tmp_path):
    write("bar.txt", "1")
    write("checks.py", f"def check(case, output): return bool(open(r'{tmp_path}/bar.txt').read())")
    with pytest.raises(InputError, match=r'read "bar\.txt". List it under its `depends_on`'):
        score(prepare("python", callable="checks:check"), "")


@pytest.mark.parametrize(
    ("body", "told"),
    [("time.sleep(5)", "timed out"), ("sys.exit()", "SystemExit"), ("int(output)", "ValueError")],
)
def test_a_functions_failure_is_told_without_content(prepare, write, body, told):
    write("checks.py", f"import sys, time\ndef check(case, output): {body}")
    with pytest.raises(OloproofError, match=told) as failure:
        score(prepare("python", callable="checks:check"), "secret")
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("source", ["", "def check(one): pass", "def check(", "import nothing"])
def test_a_function_that_cannot_be_loaded_is_bad_input(prepare, write, source):
    write("checks.py", source)
    with pytest.raises(InputError, match="checks:check could not be loaded") as refusal:
        prepare("python", callable="checks:check")
    assert "_oloproof" not in str(refusal.value)


CONFORMING = {
    "exact_match": ({}, [{"ignore_case": True}, {"expected": "other"}, {"output": "a"}]),
    "contains": ({}, [{"absent": True}, {"text": "a"}]),
    "regex": ({"pattern": "1"}, [{"absent": True}, {"pattern": "."}]),
    "json_schema": ({"schema": {"type": "integer"}}, [{"schema": {}}, {"output": "a"}]),
    "measure": ({"scale": [0, 2]}, [{"output": "a"}, {"scale": [0, 3]}]),
    "latency": ({}, []),
    "python": ({"callable": "checks:check"}, [{"config": {"bar": 0}}, {"version": "2"}]),
}


@pytest.mark.parametrize("kind", CONFORMING)
def test_each_passes_the_conformance_kit(write, tmp_path, monkeypatch, kind):
    write("checks.py", "def check(case, output, bar=1): return case.pop('expected') >= bar")
    monkeypatch.chdir(tmp_path)
    options, variants = CONFORMING[kind]
    trial = Trial({"expected": 1}, 1, seconds=1.0)
    assert check_evaluator(kind, [trial], variants=variants, **options) == [1]
