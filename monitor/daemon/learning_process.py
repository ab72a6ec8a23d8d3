"""The process that learns. It ends when its input does, as that does however the daemon ends."""

import os
import pickle
import sys
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from monitor.errors import NirwatchError
from monitor.settings import Settings
from monitor.text import printable
from monitor.workflows.learning import learn
from monitor.workflows.site import ITSELF, Site, State
from storage.database import Database
from storage.errors import StorageError


def attempt(site: Site) -> str | None:
    """One step. Returns the cause if it failed."""
    try:
        learn(site)
    except (NirwatchError, StorageError) as error:
        return printable(str(error))
    except Exception as fault:
        return printable(repr(fault))
    return None


class _Site(Site):
    """With the settings that are in force, which are not those in the file while it is broken."""

    def __init__(self, config: Path, settings: Settings) -> None:
        self.config, self.settings, self.db = config, settings, Database(settings.database)
        self.who, self.why, self._state = ITSELF, None, State()


def main() -> None:
    orders: SimpleQueue[tuple[Path, Settings]] = SimpleQueue()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr

    def listen() -> None:
        try:
            while True:
                orders.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    while True:
        with _Site(*orders.get()) as site:
            failure = attempt(site)
        answers.write(f"{failure or ''}\n".encode())
        answers.flush()


if __name__ == "__main__":
    main()
