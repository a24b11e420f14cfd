"""Simulated scores files of any size and shape, and a policy that both products can read."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Shape:
    """Each file has `cases` times `criteria` rows of continuous scores, in its own random order."""

    cases: int
    criteria: int = 1
    id_length: int = 17
    suffix: str = "csv"

    @property
    def files(self) -> list[str]:
        return [f"before.{self.suffix}", f"after.{self.suffix}"]

    def write(self, folder: Path, names: list[str] | None = None) -> None:
        rng = np.random.default_rng(self.cases)
        codes = rng.choice(2**48, self.cases, replace=False)
        ids = pl.Series([f"{code:012x}".rjust(self.id_length, "c") for code in codes])
        metrics = pl.Series([f"m{index}" for index in range(self.criteria)])
        ease = rng.beta(5, 2, self.cases * self.criteria)
        for name in names or self.files:
            rows = rng.permutation(len(ease))
            frame = pl.DataFrame(
                {
                    "case_id": ids.gather(rows % self.cases),
                    "criterion": metrics.gather(rows // self.cases),
                    "score": rng.normal(ease[rows], 0.1).clip(0, 1),
                    "score_min": 0,
                    "score_max": 1,
                }
            )
            (frame.write_csv if self.suffix == "csv" else frame.write_ndjson)(folder / name)
        self._write_policies(folder)

    def _write_policies(self, folder: Path) -> None:
        better = {"id": "better", "metric": "m0", "kind": "superiority"}
        rules = {
            "ours": better | {"direction": "maximize"},
            "theirs": better,
            "release": {"id": "good", "metric": "m0", "min": 0.5},
        }
        for name, rule in rules.items():
            policy = {"version": 1, "require_validated_evaluators": False, "rules": [rule]}
            (folder / f"{name}.yaml").write_text(json.dumps(policy))
