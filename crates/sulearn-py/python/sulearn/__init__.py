"""Classification from similar pairs and unlabeled points."""

from sulearn._classifier import SUClassifier
from sulearn._errors import InputError, SUError, SUWarning
from sulearn._native import VERSION as _VERSION
from sulearn._objectives import PairLikelihood, UnbiasedRisk
from sulearn._plan import plan
from sulearn._report import Report
from sulearn._selection import PairKFold, PairScorer, SUScorer, stack
from sulearn._teaching import PairTrainedClassifier

__version__ = _VERSION

__all__ = [
    "InputError",
    "PairKFold",
    "PairLikelihood",
    "PairScorer",
    "PairTrainedClassifier",
    "Report",
    "SUClassifier",
    "SUError",
    "SUScorer",
    "SUWarning",
    "UnbiasedRisk",
    "plan",
    "stack",
]

# Pickles and tracebacks then use the public names, which don't change.
for _name in __all__:
    globals()[_name].__module__ = __name__
