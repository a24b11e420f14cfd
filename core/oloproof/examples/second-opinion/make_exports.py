"""Simulates a support assistant's faithfulness on 150 questions, before and after a change.

It writes before.csv and after.csv. The change truly helps, by about 0.02: too little for 150
cases to establish. No model is called, and the judge's name is made up.
"""

import csv
import random
from pathlib import Path

CASES = 150
TRUE_GAIN = 0.02
PASS_AT = 0.7
SEED = 0
JUDGE = "simulated-judge"
HEADER = "case_id,criterion,score,passed,score_min,score_max,judge,judge_version"


def write(path: Path, scores: list[float]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(HEADER.split(","))
        for number, score in enumerate(scores, start=1):
            case, passed = f"q{number:03}", str(score >= PASS_AT).lower()
            writer.writerow([case, "faithfulness", score, "", 0, 1, JUDGE, "v1"])
            version = f"v1, passes at {PASS_AT}"
            writer.writerow([case, "faithfulness_passed", "", passed, "", "", JUDGE, version])


def main() -> None:
    chance = random.Random(SEED)
    ease = [chance.gauss(0.72, 0.12) for _ in range(CASES)]
    for name, gain in (("before", 0.0), ("after", TRUE_GAIN)):
        scores = [round(min(1.0, max(0.0, chance.gauss(e + gain, 0.13))), 2) for e in ease]
        write(Path(__file__).with_name(f"{name}.csv"), scores)


if __name__ == "__main__":
    main()
