"""Linear genetic programming on every core, with a causal profiler."""

from typing import TYPE_CHECKING, Any

from ._evaluator import Evaluator, Fitted
from ._fit import Fit, Prediction, fit
from ._library import C, LinealWarning
from ._population import INSTRUCTION, OPERATORS, Population
from ._profile import Profile, profile
from ._profiler import Profiler
from ._tune import Tuning, tune

if TYPE_CHECKING:
    from ._estimators import LinealClassifier, LinealRegressor

__version__: str = C.lineal_version().decode()
__all__ = [
    "INSTRUCTION",
    "OPERATORS",
    "Evaluator",
    "Fit",
    "Fitted",
    "LinealClassifier",
    "LinealRegressor",
    "LinealWarning",
    "Population",
    "Prediction",
    "Profile",
    "Profiler",
    "Tuning",
    "fit",
    "profile",
    "tune",
]


def __getattr__(name: str) -> Any:
    """scikit-learn takes a second to import, so only the estimators wait for it."""
    if name not in ("LinealClassifier", "LinealRegressor"):
        raise AttributeError(f"module 'lineal' has no attribute {name!r}")
    from . import _estimators

    return getattr(_estimators, name)
