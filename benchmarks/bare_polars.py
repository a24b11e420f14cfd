"""The floor for an import: read, check, hash, store and join two files, and nothing more."""

import hashlib
import sys

import polars as pl

KEY = ["criterion", "case_id"]


def imported(path: str) -> pl.DataFrame:
    read = pl.read_csv if path.endswith(".csv") else pl.read_ndjson
    frame = read(path).sort(KEY)
    assert not frame.select(pl.struct(KEY).is_duplicated().any()).item()
    assert frame.select(pl.col("score").is_between("score_min", "score_max").all()).item()
    digest = hashlib.sha256(frame.write_csv().encode()).hexdigest()
    frame.write_parquet(f"{digest}.parquet")
    return frame


if __name__ == "__main__":
    before, after = map(imported, sys.argv[1:])
    pairs = before.join(after, on=KEY, how="full")
    print(pairs.group_by("criterion").agg((pl.col("score_right") - pl.col("score")).mean()))
