"""nirwatch: scores NIR spectra, says which numbers to trust, and repairs its model.

The names for notebooks are imported when first used, so that the command starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.chemometrics.estimator import PLSRegressor
    from monitor.notebook import cross_validate, load_model

__all__ = ["PLSRegressor", "cross_validate", "load_model"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'monitor' has no attribute {name!r}")
    return getattr(
        import_module("monitor.chemometrics.estimator" if name == "PLSRegressor" else "monitor.notebook"),
        name,
    )
