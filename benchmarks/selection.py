"""How often a selection errs, beside taking the best raw numbers."""

import numpy as np
import polars as pl

import oloproof
from benchmarks.harness import Table, report

CASES = 400
REQUIRED = 0.9
POLICY = oloproof.read_policy(
    {
        "require_validated_evaluators": False,
        "rules": [{"id": "good", "metric": "ok", "min": REQUIRED}],
    }
)
OBJECTIVE = {"metric": "cost", "direction": "minimize"}
_ROWS = pl.DataFrame(
    {"case_id": np.tile(np.arange(CASES), 2), "criterion": ["ok"] * CASES + ["cost"] * CASES}
)


def error_rates(candidates: int, true_rate: float, trials: int) -> tuple[float, float, float]:
    """Return how often we select, how often we claim a lead, and how often raw numbers select.

    Every candidate has the same true pass rate and the same true cost. Each trial takes its
    candidates from one large pool of runs, since making a run costs more than selecting does.
    """
    rng = np.random.default_rng(candidates)
    size = min(candidates * trials, 2000)
    passes = rng.random((size, CASES)) < true_rate
    scores = np.hstack([passes, rng.random((size, CASES))])
    pool = [oloproof.read_scores(_ROWS.with_columns(score=row), scale=(0, 1)) for row in scores]
    outcomes = []
    for _ in range(trials):
        chosen = rng.choice(size, candidates, replace=False)
        selection = oloproof.select({str(i): pool[i] for i in chosen}, OBJECTIVE, POLICY)
        is_lead = selection.outcome == "selected_lead_established"
        outcomes.append(
            (selection.exit_code == 0, is_lead, passes[chosen].mean(1).max() >= REQUIRED)
        )
    return tuple(np.mean(outcomes, axis=0))


def measure(quick: bool) -> list[Table]:
    trials = 50 if quick else 500
    rows = []
    for candidates in (2, 3, 10, 50):
        selected, _, raw = error_rates(candidates, REQUIRED - 0.001, trials)
        _, lead, _ = error_rates(candidates, 0.99, trials)
        rows.append([candidates, f"{selected:.1%}", f"{raw:.1%}", f"{lead:.1%}"])
    return [
        Table(
            "False selections and false leads",
            f"{trials} simulated selections a row, on {CASES} cases, against `min: {REQUIRED}`. "
            "For false selections every candidate's true rate is 0.899. For false leads all "
            "qualify and their true costs are equal. Both must stay at or under 5%.",
            [
                "Candidates",
                "Oloproof selects one",
                "Raw numbers select one",
                "Oloproof claims a lead",
            ],
            rows,
        )
    ]


if __name__ == "__main__":
    report(measure)
