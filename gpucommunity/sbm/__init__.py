"""Samples from the posterior of the degree-corrected stochastic block model."""

from ._diagnostics import Diagnostics
from ._sample import SBMEnsemble, log_posterior, sample_sbm
from ._spectral import spectrum_of

__all__ = ["Diagnostics", "SBMEnsemble", "log_posterior", "sample_sbm", "spectrum_of"]
