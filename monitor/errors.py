"""What can go wrong that a person can put right."""


class NirwatchError(Exception):
    """Its message is one sentence with the cause and the remedy, shown without a traceback."""


class UnreadableError(NirwatchError):
    """A file is damaged, cut short, ambiguous, too large or of an unknown format."""


class NotASampleError(UnreadableError):
    """A file is sound but holds no sample spectrum: a background, an interferogram, a log."""


class MismatchError(NirwatchError):
    """A spectrum cannot be brought to a model's axis or signal."""
