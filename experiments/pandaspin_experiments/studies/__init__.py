"""Two studies: which algorithm learns best, and what the mandates do to play."""

from .algorithms import study_algorithms
from .algorithms_report import AlgorithmStudy
from .mandates import study_mandates
from .mandates_report import MandateStudy

__all__ = ["AlgorithmStudy", "MandateStudy", "study_algorithms", "study_mandates"]
