"""How often judges validate, how the corrected rate covers, and what labelling a big run costs."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

import oloproof
from benchmarks.harness import OLOPROOF, SHARED, Table, peer_venv, report, timed_process
from oloproof.judges.draw import Draw
from oloproof.judges.recording import record
from oloproof.judges.sheet import Answers
from oloproof.judges.standing import standing_of
from oloproof.policy.judged import requirements_of

Floats = NDArray[np.float64]

CRITERION = "ok"
JUDGE = oloproof.Instrument(CRITERION, "pass_fail", (0.0, 1.0), "simulated-judge")
CORRECTED = oloproof.read_policy(
    {
        "metrics": {CRITERION: {"correct_with_labels": True}},
        "rules": [{"id": "any", "metric": CRITERION, "min": 0}],
    }
)
STEP = 20
START = datetime(2027, 1, 1, tzinfo=UTC)

PPI = """
import json, sys
import numpy as np
from ppi_py import ppi_mean_ci
print(json.dumps([
    [float(np.ravel(end)[0]) for end in ppi_mean_ci(*map(np.array, trial), alpha=0.05)]
    for trial in json.load(sys.stdin)
]))
"""


class Judge(NamedTuple):
    """The share of cases that people pass, and how often a judge passes those and the others."""

    deserving: float
    passes_good: float
    passes_bad: float

    def cases(self, count: int, chance: np.random.Generator) -> tuple[Floats, Floats]:
        people = chance.random(count) < self.deserving
        verdicts = chance.random(count) < np.where(people, self.passes_good, self.passes_bad)
        return verdicts.astype(float), people.astype(float)


class Study:
    """A run of a judge's verdicts, and people's labels as far as they have been asked for."""

    def __init__(self, verdicts: Floats, people: Floats) -> None:
        ids = pl.int_range(len(people), eager=True).cast(pl.String)
        values = pl.Series(verdicts, nan_to_null=True)
        table = pl.DataFrame({"case_id": ids, "criterion": CRITERION, "value": values})
        self.run = oloproof.Run.of(table, {CRITERION: JUDGE})
        self.labels = oloproof.Labels()
        self._draw = Draw(self.run, CRITERION)
        order = np.array(self._draw.cases_at(range(len(people))), int)
        self.verdicts, self.people = verdicts[order], people[order]

    def label(self, start: int, end: int) -> Study:
        given = {"position": range(start, end), "person": self.people[start:end], "by": None}
        answers = Answers(pl.DataFrame(given).drop_nans("person"), sampled=True, blank=0)
        entries, _ = record(self._draw, answers, self.labels, START + timedelta(seconds=end))
        self.labels = self.labels.plus(entries)
        return self

    def passes(self) -> bool:
        standing = standing_of(JUDGE, self.labels, requirements_of(None), is_measured=False)
        return standing.status == "unsigned"

    def corrected(self) -> tuple[float | None, float | None]:
        (decision,) = oloproof.check(self.run, CORRECTED, labels=self.labels).decisions
        return decision.lower, decision.upper


def studies(judge: Judge, cases: int, trials: int) -> Iterator[Study]:
    chance = np.random.default_rng(0)
    return (Study(*judge.cases(cases, chance)) for _ in range(trials))


def validated_share(judge: Judge, most_labels: int, trials: int) -> float:
    """How often a judge ever validates, if people add 20 labels at a time and try again."""
    starts = range(0, most_labels, STEP)
    tried = studies(judge, 1000, trials)
    return sum(any(s.label(i, i + STEP).passes() for i in starts) for s in tried) / trials


def coverage(intervals: Floats, truth: float) -> float:
    return float(np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])))


def width(intervals: Floats) -> float:
    return float(np.mean(intervals[:, 1] - intervals[:, 0]))


def corrected_coverage(judge: Judge, labels: int, trials: int) -> float:
    tried = studies(judge, 2000, trials)
    return coverage(np.array([s.label(0, labels).corrected() for s in tried]), judge.deserving)


def nq301_studies(shared: Path, labels: int, trials: int) -> tuple[list[Study], float]:
    """Resample nq301's cases, and return the studies with people's rate on all of them."""
    folder = shared / "data" / "nq301"
    judged = pl.read_csv(folder / "scores.csv").filter(criterion="gpt4").select("case_id", "passed")
    both = judged.join(pl.read_csv(folder / "people.csv"), "case_id", maintain_order="left")
    pairs = both.drop("case_id").cast(pl.Float64).to_numpy()
    resampled = np.random.default_rng(0).choice(pairs, (trials, len(pairs)))
    return [Study(*cases.T).label(0, labels) for cases in resampled], float(pairs[:, 1].mean())


def labels_alone(people: Floats) -> tuple[float | None, float | None]:
    rows = {"case_id": range(len(people)), "criterion": CRITERION, "passed": people == 1}
    (metric,) = oloproof.check(pl.DataFrame(rows)).metrics
    return metric.lower, metric.upper


def ppi_intervals(tried: list[Study], labels: int) -> Floats:
    """It has no place for an unscored case, so those are left out of what it is given."""
    inputs = []
    for study in tried:
        is_scored = ~np.isnan(study.verdicts)
        is_labelled = np.arange(len(is_scored)) < labels
        seen, unseen = is_scored & is_labelled, is_scored & ~is_labelled
        parts = study.people[seen], study.verdicts[seen], study.verdicts[unseen]
        inputs.append([part.tolist() for part in parts])
    python = peer_venv("ppi-python", "ppi-python") / "python"
    answer = subprocess.check_output([python, "-c", PPI], input=json.dumps(inputs), text=True)
    return np.array(json.loads(answer))


def validation_table(trials: int) -> Table:
    scenarios = [
        ("Agrees 69.9% of the time", Judge(0.5, 0.699, 0.301), 400, "at most 2.5%"),
        ("Passes everything; 97% deserve it", Judge(0.97, 1, 1), 200, "never"),
        ("Agrees 95%; 50% deserve a pass", Judge(0.5, 0.95, 0.05), 60, "at least 90%"),
        ("Agrees 95%; 80% deserve a pass", Judge(0.8, 0.95, 0.05), 60, "at least 90%"),
        ("Agrees 95%; 90% deserve a pass", Judge(0.9, 0.95, 0.05), 60, "at least 90%"),
    ]
    return Table(
        "How often a judge validates",
        f"{trials:,} simulated runs of 1,000 cases a row, under the default policy. Simulated "
        f"labels are added {STEP} at a time, and validation is tried after each step.",
        ("Judge", "Labels, at most", "Ever validated", "Goal"),
        [
            (name, most, f"{validated_share(judge, most, trials):.1%}", goal)
            for name, judge, most, goal in scenarios
        ],
    )


def coverage_table(trials: int) -> Table:
    judges = {
        "Good: right 95% of the time": Judge(0.7, 0.95, 0.05),
        "Biased: passes half of the bad cases": Judge(0.7, 0.99, 0.5),
        "Useless: passes 80% at random": Judge(0.7, 0.8, 0.8),
    }
    sizes = (20, 60, 200, 1000)
    return Table(
        "Coverage of the corrected rate",
        f"How often the 95% interval holds people's true rate of 70%, in {trials:,} simulated "
        "runs of 2,000 cases a cell.",
        ("Judge", *(f"{size:,} labels" for size in sizes)),
        [
            (name, *(f"{corrected_coverage(judge, size, trials):.1%}" for size in sizes))
            for name, judge in judges.items()
        ],
    )


def nq301_table(trials: int, labels: int = 100) -> Table:
    tried, truth = nq301_studies(SHARED, labels, trials)
    alone = np.array([labels_alone(study.people[:labels]) for study in tried])
    methods = {
        "Oloproof, correct_with_labels": np.array([study.corrected() for study in tried]),
        "The labels alone (Clopper-Pearson)": alone,
        "ppi-python (normal approximation)": ppi_intervals(tried, labels),
    }
    return Table(
        f"The corrected rate on nq301, with {labels} labels",
        f"{trials:,} resamples of the 1,489 cases, judged by GPT-4 and labelled by Kamalloo, "
        f"Dziri, Clarke and Rafiei, who pass {truth:.1%}. Intervals are at 95%.",
        ("Method", "Mean width", "Against the labels alone", "Coverage"),
        [
            (
                name,
                f"{width(x):.3f}",
                f"{width(x) / width(alone):.2f}x",
                f"{coverage(x, truth):.1%}",
            )
            for name, x in methods.items()
        ],
    )


def speed_table(cases: int, repeats: int) -> Table:
    verdicts, people = Judge(0.7, 0.95, 0.05).cases(cases, np.random.default_rng(0))
    scores = pl.DataFrame({"case_id": range(cases), "passed": verdicts == 1})
    commands = (
        "scores import ../scores.csv",
        f"labels export latest --criterion {CRITERION} --sample 200 --out sample.csv",
        "labels import filled.csv",
        f"evaluators validate {CRITERION} --by benchmark",
    )
    costs: dict[str, list[tuple[float, float]]] = {command: [] for command in commands}
    with tempfile.TemporaryDirectory() as name:
        about = {"criterion": pl.lit(CRITERION), "judge": pl.lit(JUDGE.judge)}
        scores.with_columns(**about).write_csv(Path(name) / "scores.csv")
        for repeat in range(repeats):
            folder = Path(name) / str(repeat)
            folder.mkdir()
            for command in commands:
                costs[command].append(timed_process([OLOPROOF, *command.split()], folder))
                if "export" in command:
                    sample = pl.read_csv(folder / "sample.csv")
                    filled = sample.with_columns(passed=people[sample["case_id"].to_numpy()] == 1)
                    filled.write_csv(folder / "filled.csv")
    return Table(
        f"Labelling a run of {cases:,} cases",
        f"Whole processes, best of {repeats}, with one criterion and 200 simulated labels.",
        ("Command", "Seconds", "Peak MB"),
        [
            (f"`{' '.join(command.split()[:2])}`", f"{min(all_)[0]:.2f}", f"{min(all_)[1]:.0f}")
            for command, all_ in costs.items()
        ],
    )


def measure(quick: bool) -> list[Table]:
    trials = 10 if quick else 500
    tables = [validation_table(trials), coverage_table(trials)]
    if (SHARED / "data").is_dir():
        tables.append(nq301_table(trials))
    return [*tables, speed_table(10_000 if quick else 1_000_000, 1 if quick else 3)]


if __name__ == "__main__":
    report(measure)
