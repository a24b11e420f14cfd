"""How many cases each tool needs to establish a true gain, and how often it passes a false one."""

import json
import math
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import stats

from benchmarks.coverage import Floats, Scale, bounds, percent, scores_frame, t_bounds
from benchmarks.harness import SHARED, Table, peer_venv, report
from oloproof_exact.gaffke import lower_bound

POWER = 0.8
POOL = 4_000
FEWEST_CASES = 15  # evalstats refuses fewer.
NULL_CASES = 50


class Scenario(NamedTuple):
    """Paired scores to draw cases from: a baseline row and a candidate row."""

    pairs: Floats
    scale: Scale
    kind: str

    @property
    def gain(self) -> float:
        return float(np.mean(self.pairs[1] - self.pairs[0]))

    def draw(self, trials: int, cases: int) -> Floats:
        return np.random.default_rng(0).choice(self.pairs, (trials, cases), axis=1)


# From pairs of shape (2, trials, cases) to each trial's 95% lower bound on the gain.
Tool = Callable[[Floats, Scenario], Floats]


def ours(pairs: Floats, scenario: Scenario) -> Floats:
    width = scenario.scale[1] - scenario.scale[0]
    return bounds(lower_bound, pairs[1] - pairs[0], (-width, width))[0, :]


def published(pairs: Floats, scenario: Scenario) -> Floats:
    """Run the published oloproof once, with each trial as a criterion, and read what it prints."""
    program = peer_venv("oloproof", "oloproof==0.1.0a20") / "oloproof"
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "before.csv"), Path(folder, "after.csv")]
        for file, scores in zip(files, pairs, strict=True):
            frame = scores_frame(scores, scenario.scale)
            if scenario.kind == "verdict":
                frame = frame.select("case_id", "criterion", passed=pl.col("score") == 1)
            frame.write_csv(file)
        command = [str(program), "scores", "import", *map(str, files)]
        output = subprocess.check_output(
            command, cwd=folder, env={**os.environ, "HOME": folder}, text=True
        )
    lines = re.findall(r"^(t\d+): \S+( points)? \[(\S+),", output, re.MULTILINE)
    lowers = {name: float(lower) / (100 if points else 1) for name, points, lower in lines}
    return np.array([lowers[f"t{trial}"] for trial in range(pairs.shape[1])])


EVALSTATS = """
import json, sys
import evalstats, pandas

trials, options = json.load(sys.stdin)
for before, after in trials:
    rows = [("a", *row) for row in enumerate(after)] + [("b", *row) for row in enumerate(before)]
    data = evalstats.load_from(pandas.DataFrame(rows, columns=["model", "item", "score"]))
    [pair] = evalstats.compare(data, factors="model", **options).to_dict()["pairwise"]
    print(pair["ci_low"] if pair["a"] == "a" else -pair["ci_high"])
"""


def evalstats(pairs: Floats, scenario: Scenario) -> Floats:
    """Run evalstats with the method it picks itself, once told the scale and the kind of score."""
    python = peer_venv("evalstats", "evalstats==0.3.3") / "python"
    options = {"score_range": scenario.scale, "eval_type": scenario.kind}
    job = [pairs.swapaxes(0, 1).tolist(), {} if scenario.kind == "verdict" else options]
    command = [str(python), "-W", "ignore", "-c", EVALSTATS]
    output = subprocess.check_output(command, input=json.dumps(job), text=True)
    return np.array(output.split(), dtype=float)


def paired_t(pairs: Floats, _: Scenario) -> Floats:
    return t_bounds(pairs[1] - pairs[0])[0, :]


def scipy_bootstrap(pairs: Floats, _: Scenario) -> Floats:
    result = stats.bootstrap((pairs[1] - pairs[0],), np.mean, axis=1, batch=200, rng=0)
    return np.asarray(result.confidence_interval.low)


def cases_needed(tool: Tool, scenario: Scenario, trials: int) -> int:
    """Find the size at which the lower bound is above zero in 80% of trials.

    There, the margin that 80% of lower bounds stay within equals the gain. A margin shrinks as a
    power of the size between 1/2 and 1, so a few sizes are enough to interpolate.
    """
    spread = float(np.std(scenario.pairs[1] - scenario.pairs[0]))
    cases = max(FEWEST_CASES, round((3.3 * spread / scenario.gain) ** 2))
    exponent, last = 0.6, None
    for _ in range(10):
        lowers = tool(representative(scenario, trials, cases), scenario)
        margin = scenario.gain - float(np.quantile(lowers, 1 - POWER, method="hazen"))
        if last:
            exponent = np.clip(math.log(last[1] / margin) / math.log(cases / last[0]), 0.5, 1)
        needed = max(FEWEST_CASES, round(cases * (margin / scenario.gain) ** (1 / exponent)))
        if abs(math.log(needed / cases)) < 0.2:
            return int(needed)
        last, cases = (cases, margin), needed
    raise RuntimeError(f"The search for {tool.__name__} did not settle.")


def representative(scenario: Scenario, trials: int, cases: int) -> Floats:
    """Pick trials evenly from a large pool ranked by luck, so that slow tools need only a few."""
    pool = scenario.draw(POOL, cases)
    ranked = np.argsort(paired_t(pool, scenario), kind="stable")
    return pool[:, ranked[((np.arange(trials) + 0.5) * POOL / trials).astype(int)]]


def verdicts(gained: int, lost: int) -> Scenario:
    """Of 100 cases, some are gained, some lost, and 20 fail both times."""
    counts = [gained, lost, 20, 80 - gained - lost]
    return Scenario(np.repeat([[0.0, 1, 0, 1], [1, 0, 0, 1]], counts, axis=1), (0, 1), "verdict")


def noisy_scores(shift: float) -> Floats:
    """Two noisy readings of each case's quality. Each pair appears both ways round, so that the
    shift is all the gain there is."""
    rng = np.random.default_rng(0)
    readings = rng.beta(5, 3, 50_000) + rng.normal(0, 0.12, (2, 50_000))
    both_ways = np.hstack((readings, readings[::-1]))
    both_ways[1] += shift
    return both_ways.clip(0, 1)


def continuous(shift: float) -> Scenario:
    return Scenario(noisy_scores(shift), (0, 1), "continuous")


def rare_catastrophe() -> Scenario:
    """The candidate is a little better in 98% of cases and scores zero in 2%: no gain in all."""
    before = np.random.default_rng(0).uniform(0.7, 0.9, 5_000)
    after = before + np.random.default_rng(1).uniform(-0.03, 0.03, 5_000)
    after[::50] = 0
    return Scenario(np.array([before, after * before.sum() / after.sum()]), (0, 1), "continuous")


def public(folder: str, before: str, after: str, criterion: str, kind: str) -> Scenario:
    """The cases that both of two public runs scored."""
    first, second = (
        pl.read_csv(SHARED / "data" / folder / f"{name}.csv", infer_schema=False)
        .filter(criterion=criterion)
        .with_columns(value=pl.coalesce("score", (pl.col("passed") == "true").cast(int)))
        .cast({"value": float, "score_min": float, "score_max": float})
        .drop_nulls("value")
        for name in (before, after)
    )
    pairs = first.join(second, on="case_id").sort("case_id").select("value", "value_right")
    scale = (0, 1) if kind == "verdict" else first.select("score_min", "score_max").row(0)
    return Scenario(pairs.to_numpy().T, scale, kind)


def true_gains(quick: bool) -> dict[str, Scenario]:
    gains = {
        "Pass/fail: 15% gained, 5% lost": verdicts(15, 5),
        "0..1 score": continuous(0.05),
        "Likert 1..5": Scenario(1 + np.round(4 * noisy_scores(0.06)), (1, 5), "likert"),
    }
    if quick or not SHARED.exists():
        return gains
    return gains | {
        "SWE-bench resolved: gpt-5-mini to gpt-5": public(
            "swe-bench", "gpt-5-mini", "gpt-5", "resolved", "verdict"
        ),
        "WildBench 1..10: reka-flash to qwen1.5-72b": public(
            "wildbench", "reka-flash-20240226", "qwen1.5-72b-chat-greedy", "wb_score", "likert"
        ),
        "AlpacaEval 1..2: gpt-3.5-turbo to claude-2": public(
            "alpaca-eval", "gpt-3.5-turbo-1106", "claude-2", "preference", "continuous"
        ),
        "SWE-bench cost 0..5: gpt-5 to claude-sonnet-4.5": public(
            "swe-bench", "gpt-5", "claude-sonnet-4.5", "cost_usd", "continuous"
        ),
    }


def needed_table(tools: Mapping[str, Tool], quick: bool) -> Table:
    trials = 10 if quick else 40

    def row(name: str, scenario: Scenario) -> list[object]:
        needed = [
            cases_needed(tool, scenario, POOL if tool in (ours, paired_t) else trials)
            for tool in tools.values()
        ]
        shown = [f"{n} or fewer" if n == FEWEST_CASES else f"{n:,}" for n in needed]
        return [name, f"{scenario.gain:+.3f}", *shown, f"{needed[0] / needed[1]:.2f}"]

    gains = true_gains(quick)
    with ThreadPoolExecutor(2) as threads:
        rows = list(threads.map(row, gains, gains.values()))
    return Table(
        "Cases needed to establish a true gain",
        "Paired cases at which the 95% interval lies above zero in 80% of trials. Named data sets "
        "are resampled public results; the rest is simulated. Each size tried draws "
        f"{POOL:,} trials. Oloproof and the t interval see them all; the slower tools see "
        f"{trials}, spread evenly from unluckiest to luckiest. Each figure is uncertain by "
        "about 5%. scipy's bootstrap is its default, BCa.",
        ["Data", "Gain", *tools, "Ours / published"],
        rows,
    )


def false_pass_table(tools: Mapping[str, Tool], quick: bool) -> Table:
    trials = 20 if quick else 500
    nulls = {
        "Pass/fail: 10% gained, 10% lost": verdicts(10, 10),
        "0..1 score": continuous(0),
        "Rare catastrophe: a little better in 98%, zero in 2%": rare_catastrophe(),
    }

    def row(name: str, scenario: Scenario) -> list[object]:
        pairs = scenario.draw(trials, NULL_CASES)
        return [name, *(percent(np.mean(tool(pairs, scenario) > 0)) for tool in tools.values())]

    with ThreadPoolExecutor(2) as threads:
        rows = list(threads.map(row, nulls, nulls.values()))
    return Table(
        "False PASS when there is no gain",
        f"Share of {trials} simulated comparisons of {NULL_CASES} cases whose 95% interval lies "
        "above zero, though the true gain is zero. The promise is at most 2.5%; a rate of 2.5% has "
        f"a standard error of {percent(math.sqrt(0.025 * 0.975 / trials))} here.",
        ["Data", *tools],
        rows,
    )


def measure(quick: bool) -> list[Table]:
    tools: dict[str, Tool] = {
        "Oloproof": ours,
        "Published oloproof 0.1.0a20": published,
        "evalstats 0.3.3": evalstats,
        "scipy paired t": paired_t,
        "scipy bootstrap": scipy_bootstrap,
    }
    # One small trial each installs the peers before two threads can race to do it.
    for tool in tools.values():
        tool(continuous(0).draw(1, FEWEST_CASES), continuous(0))
    return [needed_table(tools, quick), false_pass_table(tools, quick)]


if __name__ == "__main__":
    report(measure)
