"""Repairs a model from a few reference values, and says how far the repair can be trusted.

The policy that the methods here were measured under:

1. `rank` chooses an episode's requests: `Options.references` and two more.
2. `doubt` screens each reference value as it arrives.
3. With `Options.references` values, `build` gives a candidate, to activate if it `passed`. If not, its
   suspects are held and more samples are requested.
4. Requests stay open until five values that the domain has not seen are in. `confirm` judges it by them. If
   it stands it is no longer provisional, and `build` refines it with them; if not, it is withdrawn.
5. After a drift update or a control-chart signal, each new value calls `build` again, for the domain that
   scored its sample.

Domains that follow one drift share their equations, so to withdraw a drift update is to go back to the
version before it: dropping its domain would leave its equations behind.
"""

from monitor.chemometrics.updating.candidate import Candidate, build
from monitor.chemometrics.updating.gates import Gate, Suspect
from monitor.chemometrics.updating.lesson import Lesson
from monitor.chemometrics.updating.options import Options
from monitor.chemometrics.updating.ranking import rank
from monitor.chemometrics.updating.screening import Verdict, confirm, doubt

__all__ = [
    "Candidate",
    "Gate",
    "Lesson",
    "Options",
    "Suspect",
    "Verdict",
    "build",
    "confirm",
    "doubt",
    "rank",
]
