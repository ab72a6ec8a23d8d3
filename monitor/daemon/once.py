"""`run --once`: the daemon's steps, one after the other."""

from threading import Thread

from monitor.daemon import learner
from monitor.daemon.learning_process import attempt
from monitor.daemon.loop import Daemon
from monitor.daemon.worker import Worker
from monitor.errors import NirwatchError


class Once(Daemon):
    """What a daemon would wait out is an error here, once all else is done."""

    once = True
    _problem: str | None = None

    def run(self) -> None:
        super().run()
        if self._problem:
            raise NirwatchError(self._problem)

    def work(self) -> None:
        self.start_intake()
        self._await(self.workers["folder"])
        self.start_inbox()
        if inbox := self.workers.get("inbox"):
            self._await(inbox)
        failures: list[str | None] = []
        if not (self.is_stopping or self.health.outage):
            learning = Thread(target=lambda: failures.append(attempt(self.site)), daemon=True)
            learning.start()
            self._await(learning)
        for failure in failures:
            learner.report(self.health, failure)
        self.turn(thorough=True)
        if not (self.is_stopping or self.health.outage):
            self.outputs.drain()
        self._problem = self.health.outage or self.workers["folder"].outage

    def _await(self, thread: Thread) -> None:
        """Meanwhile the heart goes on beating."""
        while not (self.is_stopping or self.health.outage or (isinstance(thread, Worker) and thread.outage)):
            thread.join(self.limits.tick / 4)
            self.turn()
            if not thread.is_alive():
                return
