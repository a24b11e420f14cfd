"""Writes cases.jsonl. `python make_cases.py 3000` makes 3,000, the first 1,000 as before."""

import json
import sys
from pathlib import Path


def write_cases(count: int) -> None:
    with Path(__file__).with_name("cases.jsonl").open("w", encoding="utf-8") as file:
        for number in range(count):
            order = {"order": number, "items": 1 + number % 7, "price": 5 + number % 40}
            refund = order["items"] * order["price"]
            print(
                json.dumps({"id": f"order-{number}", "input": order, "expected": refund}), file=file
            )


if __name__ == "__main__":
    write_cases(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
