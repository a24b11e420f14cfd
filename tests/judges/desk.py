"""A stored run, and a simulated person who labels it through the real commands."""

import csv
from itertools import count
from pathlib import Path

import yaml

from tests.builders import rows_of, write

LABELS = Path("oloproof-labels.jsonl")
_numbers = count()


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(rows, path=None):
    path = path or f"filled-{next(_numbers)}.csv"
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def policy_file(*rules, **settings):
    numbered = [{"id": f"r{index}", "metric": "m"} | rule for index, rule in enumerate(rules)]
    text = yaml.safe_dump({"rules": numbered or [{"id": "r", "metric": "m", "min": 0}]} | settings)
    return write(f"policy-{next(_numbers)}.yaml", text)


def mixed(cases, share=0.5):
    """Verdicts of which this share pass."""
    return [index < cases * share for index in range(cases)]


class Desk:
    def __init__(self, cli, values, *, judge="j", extra=(), **details):
        self.cli = cli
        rows = rows_of(values, **details, **({"judge": judge} if judge else {}))
        self.values = dict(zip((row["case_id"] for row in rows), values, strict=True))
        self.file = write(f"scores-{next(_numbers)}.csv", [*rows, *extra])
        report = cli("scores", "import", self.file, "--json").json
        self.run = report["runs"][0]["id"]
        (self.evaluator,) = (m["evaluator"] for m in report["metrics"] if m["metric"] == "m")

    def export(self, size=60, *flags):
        out = f"sample-{next(_numbers)}.csv"
        words = ("--criterion", "m", "--sample", size, "--out", out, *flags)
        assert self.cli("labels", "export", self.run, *words).exit_code == 0
        return read_rows(out)

    def filled(self, size=60, *flags, wrong=(), blank=()):
        """A sample in which the person agrees with the judge, except at the given positions."""
        rows = self.export(size, *flags)
        for position, row in enumerate(rows):
            verdict = bool(self.values[row["case_id"].strip()]) != (position in wrong)
            row["passed"] = "" if position in blank else "pass" if verdict else "fail"
        return rows

    def give(self, rows, *flags):
        return self.cli("labels", "import", write_rows(rows), *flags)

    def label(self, size=60, *flags, **departures):
        outcome = self.give(self.filled(size, *flags, **departures), "--json")
        assert outcome.exit_code == 0, outcome.stderr
        return outcome.json

    def validate(self, **settings):
        policy = ("--policy", policy_file(**settings)) if settings else ()
        outcome = self.cli(
            "evaluators", "validate", self.evaluator, "--by", "qa", "--json", *policy
        )
        assert outcome.exit_code == (0 if outcome.json["status"] == "validated" else 3)
        return outcome.json

    def findings(self, **settings):
        audits = self.validate(**settings)["audits"]
        return next(audit["findings"] for audit in audits if audit["run"] == self.run)

    def gate(self, *rules, **settings):
        return self.cli("gate", self.run, "--policy", policy_file(*rules, **settings), "--json")

    def decision(self, *rules, **settings):
        return self.gate(*rules, **settings).json["decisions"][0]

    def is_trusted(self, **settings):
        return self.decision(**settings)["reason"] != "evaluator_not_validated"


def damaged(data, chance):
    pieces = [
        b"",
        b",",
        b'"',
        b"\n",
        b"\0",
        b"\xff",
        b"{",
        b"9" * 12,
        b"-",
        b"null",
        b"1e999",
        b"0",
    ]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data = data[:at] + chance.choice(pieces) + data[at + chance.choice([0, 1, 1, 8]) :]
    return data
