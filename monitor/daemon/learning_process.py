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
from monitor.workflows.site import ITSELF, Site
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
        config, in_force = orders.get()
        with Site(config, ITSELF, in_force=in_force) as site:
            failure = attempt(site)
        answers.write(f"{failure or ''}\n".encode())
        answers.flush()


if __name__ == "__main__":
    main()
