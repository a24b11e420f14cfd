"""How often a thing may be tried. The counts live in memory, and start again with the server."""

import math
import time

from fastapi import HTTPException
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from oloproof.render import counted

GUESSES_PER_NAME = RateLimitItemPerMinute(10, 5, namespace="name")
GUESSES_PER_ADDRESS = RateLimitItemPerMinute(60, 5, namespace="address")


class Rates:
    def __init__(self, uploads_per_minute: int) -> None:
        self._uploads = RateLimitItemPerMinute(uploads_per_minute, namespace="uploads")
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def count_guess(self, name: str, address: str) -> None:
        """Count a try at a password before it is checked, so that parallel tries count too."""
        self._count(GUESSES_PER_ADDRESS, address, "tries from this address")
        self._count(GUESSES_PER_NAME, name, "tries at this name")

    def forget_guesses(self, name: str) -> None:
        self._limiter.clear(GUESSES_PER_NAME, name)

    def count_upload(self, account: int) -> None:
        self._count(self._uploads, str(account), "pushes and uploads in a minute")

    def _count(self, limit: RateLimitItem, who: str, what: str) -> None:
        if not self._limiter.hit(limit, who):
            free_at = self._limiter.get_window_stats(limit, who).reset_time
            wait = max(1, math.ceil(free_at - time.time()))
            message = f"Too many {what}. Try again in {counted(wait, 'second')}."
            raise HTTPException(429, message, {"Retry-After": str(wait)})
