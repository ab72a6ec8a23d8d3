"""When the learning step runs. In a process of its own, it can neither delay scoring nor crash it."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from monitor.daemon.health import Health
from monitor.daemon.limits import Limits
from monitor.workflows.site import Site
from storage import clock
from storage.queries import lab

COMMAND = [sys.executable, "-P", "-m", "monitor.daemon.learning_process"]
# In ticks:
LULL = 0.5  # without a new record, before a step
LONGEST_WAIT = 10  # for such a lull
EXPIRY = 60  # between looks for requests that have run out
IDLE = 30  # before the process goes, and gives its memory back
LONGEST_BACK_OFF = 900


class Learner:
    def __init__(self, site: Site, health: Health, limits: Limits) -> None:
        self._site, self._health, self._limits = site, health, limits
        self._process: _Process | None = None
        self._head = 0
        self._due_since: float | None = None
        self._asked_at: float | None = None
        self._changed_at = self._finished_at = self._looked_at = self._not_before = 0.0
        self._failures = 0

    def turn(self, head: int, is_behind: bool) -> None:
        """`head` is the last record. A backlog comes first, since episodes want spectra in their order."""
        now, tick = time.monotonic(), self._limits.tick
        if head != self._head:
            self._head, self._changed_at, self._due_since = head, now, self._due_since or now
        if self._process and self._asked_at:
            self._collect(self._process, now - self._asked_at)
        elif self._due_since is None:
            self._rest(now)
        elif is_behind or now < self._not_before:
            return
        elif now - self._changed_at >= LULL * tick or now - self._due_since >= LONGEST_WAIT * tick:
            self._ask(now)

    def stop(self) -> None:
        """A step that is cut short has changed nothing that the next will not finish."""
        if self._process:
            self._process.end()
        self._process = self._asked_at = None

    def _rest(self, now: float) -> None:
        if now - self._finished_at > IDLE * self._limits.tick:
            self.stop()
        if now - self._looked_at > EXPIRY * self._limits.tick:
            self._looked_at, moment = now, clock.now()
            if any(request.expires_at <= moment for request in lab.pending(self._site.db, expired=True)):
                self._due_since = now

    def _ask(self, now: float) -> None:
        self._due_since = None
        try:
            if self._process is None or self._process.has_ended:
                self.stop()
                self._process = _Process()
            self._process.ask(self._site)
            self._asked_at = now
        except OSError as error:
            self._fail(f"its process would not start: {error.strerror}")

    def _collect(self, process: "_Process", waited: float) -> None:
        try:
            failure = process.answers.get_nowait()
        except Empty:
            if waited > self._limits.learning_step:
                self._fail(f"it took more than {self._limits.learning_step:g} s")
            return
        if failure:
            self._fail(failure)
            return
        self._asked_at, self._failures, self._finished_at = None, 0, time.monotonic()
        report(self._health, None)

    def _fail(self, cause: str) -> None:
        self.stop()
        pause = min(self._limits.retry * 2 ** min(self._failures, 10), LONGEST_BACK_OFF * self._limits.tick)
        self._failures += 1
        self._due_since, self._not_before = time.monotonic(), time.monotonic() + pause
        report(self._health, cause)


def report(health: Health, failure: str | None) -> None:
    if failure:
        text = f"Learning failed ({failure.rstrip('.')}). Scoring goes on, and it will be tried again."
        health.raise_("learning", text)
    else:
        health.clear("learning", "Learning works again.")


class _Process:
    """It is sent the settings for each step, and answers with a line: empty, or the cause of a failure."""

    def __init__(self) -> None:
        self.answers: SimpleQueue[str] = SimpleQueue()
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        environment.pop("NOTIFY_SOCKET", None)
        self._child = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # out of the way of Ctrl-C, like the flag below on Windows
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
            | getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._child.pid, 15)
        Thread(target=self._listen, args=[self._child.stdout], name="learner", daemon=True).start()

    @property
    def has_ended(self) -> bool:
        return self._child.poll() is not None

    def ask(self, site: Site) -> None:
        assert self._child.stdin
        pickle.dump((site.config, site.settings), self._child.stdin)
        self._child.stdin.flush()

    def end(self) -> None:
        assert self._child.stdin
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            self._child.stdin.close()

    def _listen(self, lines: IO[bytes]) -> None:
        with lines:
            for line in lines:
                self.answers.put(line.decode().strip())
        self.answers.put(f"its process ended with status {self._child.wait()}")
