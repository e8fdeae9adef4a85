"""The posterior probability that each subset of some factors spans the rest.

The evidence is the scan's, and all subsets but the empty one are equally likely beforehand.
Subset number n holds factor j if bit j of n is set.
"""

import numpy as np

from factorzoo.methods.scan.evidence import SplitMoments, probabilities, short_form
from factorzoo.numerics.arrays import Floats

# About a million subsets.
MAX_FACTORS = 20


def subset_probabilities(factors: Floats, train_share: float) -> Floats:
    """A probability for each subset's number. The factors must be linearly independent."""
    moments = SplitMoments.of(factors, train_share).standardised()
    months, count = moments.centred.shape
    sizes = np.bitwise_count(np.arange(2**count)).astype(np.int64)[1:]
    mean_form, shift_form = _quadratic_forms(moments)[1:].T
    inflation = moments.sample.inflation(count - sizes)
    evidence = short_form(mean_form, shift_form, sizes, count - sizes, months, inflation)
    return np.concatenate([[0.0], probabilities(evidence)])


def _quadratic_forms(moments: SplitMoments) -> Floats:
    """(subsets, 2): x̄′V⁻¹x̄ and d′V⁻¹d, with no matrix inverted.

    V is bordered by x̄ and d. Each factor in turn is either dropped or eliminated, as in Gaussian
    elimination, which doubles the number of matrices and takes a row and a column off each. The
    corner that is left holds the two forms, negated.
    """
    border = np.column_stack([moments.mean, moments.shift])
    matrices = np.block([[moments.covariance, border], [border.T, np.zeros((2, 2))]])[None]
    for _ in moments.mean:
        pivot, row, rest = matrices[:, :1, :1], matrices[:, :1, 1:], matrices[:, 1:, 1:]
        matrices = np.concatenate([rest, rest - row.transpose(0, 2, 1) * (row / pivot)])
    return -np.diagonal(matrices, axis1=1, axis2=2)


def inclusion_probabilities(of_subsets: Floats) -> Floats:
    """Each factor's chance of belonging: the sum over the subsets that hold it."""
    count = len(of_subsets).bit_length() - 1
    chances = [of_subsets.reshape(-1, 2, 2**bit)[:, 1].sum() for bit in range(count)]
    return np.minimum(chances, 1.0)
