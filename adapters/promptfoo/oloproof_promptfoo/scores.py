"""Turns one column of promptfoo's results into scores, and names its cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from oloproof import Attempt, Event, InputError, Note, Repeats, Score, digest_of, printable, quoted
from oloproof_promptfoo.instruments import Instruments, provider_name
from oloproof_promptfoo.results_file import KIND, Provider, Row, Test, read_results
from oloproof_promptfoo.rows import Outcome
from oloproof_promptfoo.source import PromptfooOptions

_VERSION = 3
_NAME_TESTS = "Give each test a `metadata: {id: ...}` of its own, and pass --id-key id."

Column = tuple[int, Provider]


def read_scores(options: PromptfooOptions) -> Iterator[Event]:
    results = _Results(options)
    names = _CaseNames(results.file, options.id_key)
    instruments, tries = Instruments(), _Tries()
    named_scores: dict[str, float | None] = {}
    rated = bare = stripped = 0

    for row in results.chosen_rows():
        case_id, outcome = names.of(row.test_case), Outcome(row)
        for criterion, value in outcome.scores.items():
            yield Score(case_id, criterion, value)
        instruments.learn(row.test_case)
        tries.add(case_id, row, outcome.whole)
        named_scores |= row.named_scores or {}
        rated += outcome.rated
        bare += outcome.bare
        stripped += row.grading_result is None and row.failure_reason == 1

    names.check()
    yield from instruments.describe(named_scores)
    yield from tries.describe(results.repeat)
    if rated:
        yield Note(f"Rows whose success and score are a person's, from the viewer: {rated:,}.")
    if bare:
        yield Note(f"Rows with no assertions, which measure nothing and are missing: {bare:,}.")
    if stripped:
        yield Note(
            f"Failed rows stripped of the grading that would show a judge's error: {stripped:,}."
        )


class _Results:
    """A file's rows for one prompt on one provider. Other columns are other systems."""

    def __init__(self, options: PromptfooOptions) -> None:
        self.file = printable(str(options.results))
        self.repeat: int | None = None
        self._options = options

    def chosen_rows(self) -> Iterator[Row]:
        columns: Counter[Column] = Counter()
        chosen: list[Column] = []
        counted = 0
        for piece in read_results(self._options.results):
            if piece.results.version not in (None, _VERSION):
                raise InputError(
                    f"{self.file} has results of version {piece.results.version}, and only "
                    f"version {_VERSION} can be read."
                )
            if stats := piece.results.stats:
                counted = stats.successes + stats.failures + stats.errors
            if piece.runtime_options:
                self.repeat = piece.runtime_options.repeat
            for row in piece.results.results:
                column = (row.prompt_idx, row.provider)
                if column not in columns and self._is_asked_for(*column):
                    chosen.append(column)
                columns[column] += 1
                if chosen == [column]:
                    yield row
        if not columns:
            raise InputError(f"{self.file} holds no results. Give {KIND}.")
        if counted > columns.total():
            raise InputError(
                f"{self.file} counts {counted:,} results but holds {columns.total():,}. The lost "
                "ones cannot be named as missing, so export the eval again."
            )
        if len(chosen) != 1:
            raise self._choice_needed(chosen or list(columns), bool(chosen))

    def _is_asked_for(self, index: int, provider: Provider) -> bool:
        names = (None, provider.id, provider.label, provider_name(provider.id))
        return self._options.column in (None, index) and self._options.provider in names

    def _choice_needed(self, columns: list[Column], too_many: bool) -> InputError:
        # A prompt's label is by default its text, so it is not shown.
        choices = sorted(
            (index, provider.label or provider_name(provider.id) or "")
            for index, provider in columns
        )
        cause = "holds several systems, one to a column" if too_many else "has no such column"
        listed = "".join(f"\n  --column {i} --provider {quoted(name)}" for i, name in choices[:20])
        return InputError(
            f"{self.file} {cause}. Choose one, counting from the left of promptfoo's table:{listed}"
        )


class _Tries:
    """How often each test ran, and how often it was meant to."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = defaultdict(int)
        self._spoiled: set[str] = set()
        self._own_repeats: dict[str, int] = {}
        self._last_index = 0

    def add(self, case_id: str, row: Row, whole: bool) -> None:
        self._rows[case_id] += 1
        if not whole:
            self._spoiled.add(case_id)
        if (settings := row.test_case.options) and settings.repeat:
            self._own_repeats[case_id] = settings.repeat
        elif row.repeat_index > self._last_index:
            self._last_index = row.repeat_index

    def describe(self, recorded: int | None) -> Iterator[Repeats | Attempt]:
        repeats = recorded or self._last_index + 1  # JSON Lines has no other record of --repeat.
        if repeats > 1:
            yield Repeats(repeats)
        for case_id, rows in self._rows.items():
            planned = self._own_repeats.get(case_id, repeats)
            if planned != repeats:
                yield Repeats(planned, case_id)
            # A test owes only its own metrics. But a script can name more, which a row that
            # went wrong, or a repeat that nothing records, may have lost unseen.
            if case_id in self._spoiled or rows > planned:
                yield from [Attempt(case_id)] * rows


class _CaseNames:
    """Names each test. A fault waits for `check`, since a wrong file or column comes first."""

    def __init__(self, file: str, key: str | None) -> None:
        self._file = file
        self._key = key
        self._fault: str | None = None
        self._tests: dict[str, int] = {}

    def of(self, test: Test) -> str:
        if self._key is None:
            name = digest_of(test.vars)[:16]
            if test.vars is None:
                self._fault = f"has tests whose vars were stripped. {_NAME_TESTS}"
        else:
            value = (test.metadata or {}).get(self._key)
            name = str(value) if type(value) in (str, int) else "?"
            if name == "?":
                self._fault = (
                    f"has a test with no text or whole number under {quoted(self._key)} in its "
                    "metadata. Give every test one."
                )
        # Repeats are alike in every way, so unlike tests are never averaged, even on request.
        checks = [(each.type, str(each.value)) for each in test.assertions or ()]
        likeness = hash((test.description, str(test.vars), *checks))
        if self._tests.setdefault(name, likeness) != likeness and not self._fault:
            shared = "their vars" if self._key is None else f"the ID {quoted(name)}"
            self._fault = f"has different tests that share {shared}. {_NAME_TESTS}"
        return name

    def check(self) -> None:
        if self._fault:
            raise InputError(f"{self._file} {self._fault}")
