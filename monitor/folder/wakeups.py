"""The system's events, which say where to look at once. Without them, the scanner is a second slower."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

KINDS: list[type[events.FileSystemEvent]] = [
    # Only Linux says when a writer has finished.
    events.FileClosedEvent if sys.platform == "linux" else events.FileModifiedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
MOST = 50_000  # waiting events; past that, looking is cheaper


class Wakeups(events.FileSystemEventHandler):
    def __init__(self, root: Path) -> None:
        self.were_lost = False
        self._root = os.path.join(root, "")
        self._observer: BaseObserver | None = None
        self._paths: SimpleQueue[str | None] = SimpleQueue()

    def restart(self) -> None:
        """An observer falls silent, without saying so, once its folder has been replaced."""
        self.stop()
        self.were_lost = False
        with suppress(OSError):  # the system may be out of watches
            observer = Observer()
            observer.schedule(self, self._root, recursive=True, event_filter=KINDS)
            for emitter in observer.emitters:  # straight to us: the observer's thread would add 0.3 ms
                emitter.queue_event = self.dispatch  # type: ignore[method-assign]
            observer.start()
            self._observer = observer

    def stop(self) -> None:
        if observer := self._observer:
            self._observer = None
            observer.stop()

    def take(self, timeout: float) -> list[str]:
        """Paths below the root, once there are any. Those of folders end with a slash."""
        paths = []
        with suppress(Empty):
            paths.append(self._paths.get(timeout=max(timeout, 0)))
            while not self._paths.empty():
                paths.append(self._paths.get())
        return [path for path in dict.fromkeys(paths) if path]

    def interrupt(self) -> None:
        self._paths.put(None)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if not isinstance(event, tuple(KINDS)):
            return
        path = os.fsdecode(event.dest_path or event.src_path)[len(self._root) :].replace(os.sep, "/")
        if not path or self._paths.qsize() > MOST:
            self.were_lost = True
        elif not isinstance(event, events.DirDeletedEvent):
            self._paths.put(f"{path}/" if event.is_directory else path)
