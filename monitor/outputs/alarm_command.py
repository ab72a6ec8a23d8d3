"""The site's own command, run once for each step of each alarm, with JSON on its standard input."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import msgspec

from monitor.errors import NirwatchError
from monitor.outputs.follower import Output
from monitor.workflows.site import Site
from storage import clock
from storage.database import Stamped
from storage.queries import events
from storage.records import Alarm

TIME_LIMIT = 20.0  # seconds
STALE_DAYS = 7  # nobody is called out for what was over this long ago


class AlarmCommand(Output):
    name = "alarm command"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._since = 0  # the head when it was first configured
        self._running: subprocess.Popen[bytes] | None = None

    def position(self) -> int:
        """A new command looks through the whole log, for the alarms that are still open."""
        self._since = self._mark(f"{self.name} since", self._start)
        return self._mark(self.name, 0)

    def deliver(self, after: int, head: int) -> int:
        if not (steps := events.alarm_steps(self.site.db, after, head)):
            return head
        still_open, stale = events.open_alarms(self.site.db), clock.now(days=-STALE_DAYS)
        due = [s for s in steps if s in still_open or (s.record.seq > self._since and s.record.at > stale)]
        through = due[0].record.seq if due else head
        for step in due:
            if step.record.seq == through:
                self._run(self._message(step, any(alarm.key == step.row.key for alarm, _ in still_open)))
        self.delivered(through)
        return through

    def interrupt(self) -> None:
        if (process := self._running) is None:
            return
        with suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:  # with whatever it has started
                os.killpg(process.pid, signal.SIGKILL)

    def _message(self, step: Stamped[Alarm], is_open: bool) -> bytes:
        alarm, record = step
        origin = events.origin(self.site.db)
        message = {
            "uid": f"{record.hash[:16]}:{alarm.key}",
            "site": origin,
            **alarm._asdict(),
            "open": is_open,
            "at": record.at,
            "who": record.who,
            "why": record.why,
        }
        return msgspec.json.encode(message) + b"\n"

    def _run(self, message: bytes) -> None:
        """No error repeats the arguments, which may hold a token."""
        command, home = self.site.settings.alarms.command, self.site.config.absolute().parent
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, cwd=home, start_new_session=True
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise NirwatchError(f"{command[0]} cannot be run: {cause}") from None
        self._running = process
        try:
            process.communicate(message, TIME_LIMIT)
        except subprocess.TimeoutExpired:
            self.interrupt()
            process.wait()
            raise NirwatchError(f"{command[0]} took more than {TIME_LIMIT:g} s") from None
        finally:
            self._running = None
        if process.returncode:
            raise NirwatchError(f"{command[0]} exited with {process.returncode}")
