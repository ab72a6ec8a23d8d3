"""What each domain of a version was learnt from, and what the gates found."""

from collections.abc import Set
from typing import NamedTuple

import msgspec
from msgspec import Struct

from storage.records import Version


class Learnt(Struct, frozen=True, omit_defaults=True):
    samples: list[int] = []  # whose spectra made the envelope
    references: list[int] = []  # the domain's own reference values
    vouched: list[int] = []  # those of them that a person had confirmed
    others: list[int] = []  # values from other domains that its equations saw too
    shares: list[int] = []  # the episodes whose domains took the same equations
    trials: dict[str, int] = {}  # by property, an earlier version whose expected error is to be confirmed
    confirmed: bool = False

    def uses(self, references: Set[int]) -> bool:
        return not references.isdisjoint([*self.references, *self.others])


class Basis(Struct, frozen=True, omit_defaults=True):
    domains: dict[int, Learnt] = {}  # by episode; the calibration's domain is here once it has been refitted
    drifting: bool = False  # every reference value refits it
    gathered: list[int] = []  # reference values that a person's calibration or adjustment drew on


class Finding(NamedTuple):
    gate: str
    property: str
    passed: bool
    text: str


def basis_of(version: Version) -> Basis:
    return msgspec.json.decode(version.basis, type=Basis)


def findings_of(version: Version) -> list[Finding]:
    return msgspec.json.decode(version.gates, type=list[Finding])
