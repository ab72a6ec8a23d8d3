"""How long the daemon waits for things. No site needs other values; tests and the demonstration do."""

from dataclasses import dataclass

PATIENCE = 0.2  # seconds that a thread with other duties waits for another writer, before it does those


@dataclass(frozen=True)
class Limits:
    """In seconds, but for the last."""

    settle: float = 5.0  # a file that does not show that it is whole must keep still this long
    tick: float = 1.0  # between looks at the folder, and between beats
    outage: float = 10.0  # of the database, before it is an alarm
    no_answer: float = 30.0  # from a folder, before it is an alarm
    stuck: float = 90.0  # on one file or batch, before the daemon counts as hung
    retry: float = 30.0  # of a file that would not open, or of learning that failed
    learning_step: float = 900.0  # before it counts as hung
    low_disk_bytes: int = 500 * 2**20
