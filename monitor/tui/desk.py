"""What all views share: the site, the latest news of it, and threads that keep the keyboard free."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from monitor.tui.watcher import Now
from monitor.workflows import overview
from monitor.workflows.site import Site

T = TypeVar("T")

UNHEARD = 8.0  # seconds without news, after which the screen doubts itself


class Desk:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.now: Now | None = None
        self.failure: str | None = None  # of the last attempt to read the log
        self.turns = 0  # how many properties on from the first that the chosen one is
        # A thread holds a connection for life. An act has its own, so that it never waits behind a search.
        self._reader, self._writer = ThreadPoolExecutor(1, "reader"), ThreadPoolExecutor(1, "writer")

    async def read(self, query: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._reader.submit(query))

    async def write(self, act: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._writer.submit(act))

    def close(self) -> None:
        self._reader.shutdown(cancel_futures=True)
        self._writer.shutdown()

    @property
    def unheard(self) -> bool:
        return bool(self.failure) or not self.now or time.monotonic() - self.now.read_at > UNHEARD

    @property
    def not_live(self) -> str | None:
        if self.unheard or not self.now:
            return "The database cannot be read; call the chemist"
        return overview.not_live(self.now.status)

    @property
    def product(self) -> str | None:
        """The one that was chosen, if any."""
        return self.now.product if self.now else None

    @property
    def plotted(self) -> str:
        """The product that was chosen, else the one that was measured last."""
        if not self.now:
            return ""
        last = (one.result.product for one in self.now.latest.results)
        return self.product or next(last, None) or next(iter(self.now.properties), self.now.products[0])

    @property
    def properties(self) -> tuple[str, ...]:
        """Of that product, from the chosen one on."""
        if not self.now:
            return ()
        newest = [p.property for one in self.now.latest.results[:1] for p in one.predictions]
        names = tuple(newest) or self.now.properties.get(self.plotted, ())
        first = self.turns % len(names) if names else 0
        return names[first:] + names[:first]
