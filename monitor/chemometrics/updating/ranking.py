"""Which samples are worth the lab's time."""

from collections.abc import Sequence

import numpy as np

from monitor.chemometrics import selection
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import Model
from monitor.chemometrics.updating import members
from monitor.chemometrics.updating.ensemble import shares
from monitor.chemometrics.updating.lesson import Lesson, Task, locate
from monitor.chemometrics.updating.options import Options, Selection
from monitor.spectrum import Array


def rank(
    model: Model,
    calibration: Labelled,
    others: Sequence[Lesson],
    lesson: Lesson,
    candidates: Array,
    pending: Array,
    count: int,
    options: Options,
) -> list[int]:
    """Up to `count` rows of `candidates`, the most informative first, over all properties.

    The first four arguments are those of `build`. `candidates` are the spectra of up to about 500 samples
    that could be requested, and `pending` those of samples that are at the lab, which count as chosen.
    """
    count = min(count, len(candidates))
    if count <= 0:
        return []
    pending = pending.reshape(-1, candidates.shape[1])
    way = options.selection or ("informative" if options.method == "default" else "kennard-stone")
    if way != "informative":
        return _published(way, model, np.vstack([lesson.references.spectra, pending]), candidates, count)

    setting = locate(model, calibration, others, lesson)
    outlooks = [_Outlook(setting.task(name), candidates, pending) for name in model.properties]
    picks: list[int] = []
    for _ in range(count):
        gains = np.sum([outlook.gains() for outlook in outlooks], axis=0)
        gains[picks] = -np.inf
        picks.append(int(gains.argmax()))
        for outlook in outlooks:
            outlook.choose(picks[-1])
    return picks


class _Outlook:
    """How unsure each member is of one property. That depends on spectra alone, not on their values."""

    def __init__(self, task: Task, candidates: Array, pending: Array) -> None:
        fitted = members.train(task.spectra, task.values, task.weights, task.preprocessing)
        spectra = np.vstack([task.typical, candidates, task.new_spectra, pending])
        self.first, last = len(task.typical), len(task.typical) + len(candidates)
        views = [member.view(spectra)[1] for member in fitted]
        self.doubts = [_given(doubts[:last], doubts[last:]) for doubts in views]
        typical = [doubts[: self.first] for doubts in views]
        errors = np.array([1 + np.sum((doubts - doubts.mean(axis=0)) ** 2, axis=1) for doubts in typical])
        # A spectrum's gain is a share of its own error, or an odd one would be chosen for its own sake.
        merit = shares(errors.mean(axis=1) * [member.noise for member in fitted], 1)
        self.weights = merit[:, None] / errors / len(task.typical)

    def gains(self) -> Array:
        """For each candidate, the share of the typical squared error that its value would remove."""
        gains = np.zeros(len(self.doubts[0]) - self.first)
        for weights, doubts in zip(self.weights, self.doubts, strict=True):
            typical, candidates = doubts[: self.first], doubts[self.first :]
            gains += weights @ (typical @ candidates.T) ** 2 / (1 + np.vecdot(candidates, candidates))
        return gains

    def choose(self, candidate: int) -> None:
        self.doubts = [_given(doubts, doubts[[self.first + candidate]]) for doubts in self.doubts]


def _given(doubts: Array, measured: Array) -> Array:
    """The doubts that are left once the samples with these rows have reference values."""
    _, sizes, axes = np.linalg.svd(measured, full_matrices=False)
    return np.asarray(doubts - (doubts @ axes.T * (1 - (1 + sizes**2) ** -0.5)) @ axes)


def _published(way: Selection, model: Model, chosen: Array, candidates: Array, count: int) -> list[int]:
    """In the preprocessing of the calibration's first property."""
    envelope = model.domains[0].envelopes[0]
    if way == "mahalanobis":
        return selection.mahalanobis(envelope.project(candidates)[0], count)
    x, given = envelope.preprocessing(np.vstack([chosen, candidates])), range(len(chosen))
    if way == "duplex":
        picks = selection.duplex(x, count, given)[0]
    elif given:
        picks = selection.kennard_stone(x, count, given)
    else:
        start = [selection.central(x)]
        picks = start + selection.kennard_stone(x, count - 1, start)
    return [row - len(chosen) for row in picks]
