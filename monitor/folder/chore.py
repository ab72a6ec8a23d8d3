"""Work that comes round, done a slice at a time so that a new file never waits for it."""

import math
import time
from collections.abc import Callable, Iterator


class Chore:
    """Between rounds it rests for `rest` times the processor time that it took, within `pause`."""

    def __init__(
        self, work: Callable[[], Iterator[None]], pause: float, rest: float = 0, longest: float = math.inf
    ) -> None:
        self._work, self._pause, self._rest, self._longest = work, pause, rest, longest
        self._round: Iterator[None] | None = None
        self._cost = 0.0
        self.due = 0.0

    @property
    def is_under_way(self) -> bool:
        return self._round is not None

    def step(self) -> None:
        if self._round is None:
            self._round, self._cost = self._work(), 0.0
        started, ended = time.thread_time(), True
        try:
            ended = next(self._round, True) is True
        finally:
            self._cost += time.thread_time() - started
            if ended:
                self._round = None
                self.due = time.monotonic() + max(self._pause, min(self._rest * self._cost, self._longest))
