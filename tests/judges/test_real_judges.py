"""Public judges against people's labels, through the real commands."""

import numpy as np
import pytest

from benchmarks import judges
from tests.judges.desk import policy_file, read_rows, write_rows


def validate(cli, folder, criterion, labels):
    people = {row["case_id"]: row["passed"] for row in read_rows(folder / "people.csv")}
    cli("scores", "import", folder / "scores.csv")
    cli(
        "labels", "export", "latest", "--criterion", criterion, "--sample", labels, "--out", "s.csv"
    )
    filled = write_rows([row | {"passed": people[row["case_id"]]} for row in read_rows("s.csv")])
    assert cli("labels", "import", filled, "--json").json["added"] == labels
    return cli("evaluators", "validate", criterion, "--by", "qa", "--json")


def test_gpt4_validates_on_200_labels_and_its_rules_then_decide(cli, shared):
    assert validate(cli, shared / "data/nq301", "gpt4", 200).exit_code == 0

    policy = policy_file(*({"metric": "gpt4", "min": bar} for bar in (0.45, 0.5, 0.6)))
    decisions = cli("gate", "latest", "--policy", policy, "--json").json["decisions"]

    assert [decision["reason"] for decision in decisions] == [
        f"interval_{outcome}_threshold" for outcome in ("clears", "overlaps", "misses")
    ]


@pytest.mark.parametrize(
    ("data", "criterion", "cases", "agreement"),
    [
        ("nq301", "exact_match", 1489, 0.6548),
        ("llmbar", "chatgpt", 419, 170 / 419),
        ("llmbar", "llama2", 419, 185 / 418),
        ("llmbar", "falcon", 419, 233 / 419),
    ],
)
def test_poor_judges_do_not_validate_on_all_labels(cli, shared, data, criterion, cases, agreement):
    outcome = validate(cli, shared / "data" / data, criterion, cases)

    found = outcome.json["audits"][0]["findings"]
    assert (outcome.exit_code, found["size"]) == (3, cases)
    assert found["agreement"]["estimate"] == pytest.approx(agreement, abs=5e-5)


def test_correcting_gpt4_is_narrower_than_100_labels_alone(shared):
    studies, _ = judges.nq301_studies(shared, labels=100, trials=30)

    corrected = np.array([study.corrected() for study in studies])
    alone = np.array([judges.labels_alone(study.people[:100]) for study in studies])

    assert judges.width(corrected) <= 0.85 * judges.width(alone)
