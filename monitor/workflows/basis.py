"""What each domain of a version was learnt from, and what the gates found."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from storage.records import Version


class Learnt(Struct, frozen=True):
    samples: list[int]  # whose spectra made the envelope
    references: list[int]  # the domain's own reference values
    others: list[int]  # those of other domains that its equations saw too
    trial: int = 0  # the version that later values are to confirm, if that is an earlier one

    def uses(self, references: set[int]) -> bool:
        return not references.isdisjoint([*self.references, *self.others])


class Basis(Struct, frozen=True):
    domains: dict[int, Learnt] = {}  # by episode; the calibration's domain is here once it has been refitted
    drifting: bool = False  # every reference value refits it


class Finding(NamedTuple):
    gate: str
    property: str
    passed: bool
    text: str


def basis_of(version: Version) -> Basis:
    return msgspec.json.decode(version.basis, type=Basis)


def findings_of(version: Version) -> list[Finding]:
    return msgspec.json.decode(version.gates, type=list[Finding])
