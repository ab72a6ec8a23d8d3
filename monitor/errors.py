"""What can go wrong that a person can put right."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class NirwatchError(Exception):
    """Its message is one sentence with the cause and the remedy, shown without a traceback."""


class UnreadableError(NirwatchError):
    """A file is damaged, cut short, ambiguous, too large or of an unknown format."""


class NotASampleError(UnreadableError):
    """A file is sound but holds no sample spectrum: a background, an interferogram, a log."""


class MismatchError(NirwatchError):
    """A spectrum cannot be brought to a model's axis or signal."""


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Errors inside are about this file."""
    try:
        yield
    except NirwatchError as error:
        raise type(error)(f"{file}: {error}") from None


def listing(names: Iterable[object], most: int = 8) -> str:
    """For a message: `a, b and c`, or `a, b and 12 more`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)
