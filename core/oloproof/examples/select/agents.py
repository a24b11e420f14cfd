"""A simulated agent that works out refunds. Its config says how often it errs and what it costs."""

from typing import Any


def answer(order: dict[str, int], config: dict[str, Any]) -> dict[str, float]:
    def happens(rate: float, stride: int) -> bool:
        """Hold for exactly this share of every 1,000 orders."""
        return bool((order["order"] + 1) * stride * config["seed"] % 1000 < round(rate * 1000))

    refund = order["items"] * order["price"]
    return {
        "refund": refund if happens(config["success"], stride=137) else refund + 1,
        "violation": int(happens(config["violations"], stride=611)),
        "cost": config["cost"] + order["order"] % 5 - 2,
    }
