"""Studies: which algorithm learns best, and what the mandates do to play."""

from .algorithms import study_algorithms
from .algorithms_report import AlgorithmStudy
from .comparison import compare
from .comparison_report import Comparison
from .mandates import study_mandates
from .mandates_report import MandateStudy
from .trained import Trained
from .tuning import tune
from .tuning_report import Tuning

__all__ = [
    "AlgorithmStudy",
    "Comparison",
    "MandateStudy",
    "Trained",
    "Tuning",
    "compare",
    "study_algorithms",
    "study_mandates",
    "tune",
]
