"""What the kernel rivals share: the kernel's width, the SVM, and the check on memory."""

from collections.abc import Callable

import numpy as np
from sklearn.svm import SVC

from ulmus._checks import check_positive
from ulmus._elm.moments import require_memory
from ulmus._types import Floats


def kernel_gamma(gamma: float | str, X: Floats) -> float:
    """Return γ of exp(−γ‖x − z‖²). "scale" is one over the columns' total variance."""
    if gamma == "scale":
        return 1 / float(np.var(X, axis=0).sum() or 1.0)
    if isinstance(gamma, str):
        raise ValueError(f'gamma must be "scale" or a number above 0, not {gamma!r}.')
    return check_positive("gamma", gamma)


def fit_svm(
    kernel: Floats, signs: Floats, C: float, weights: Floats | None = None
) -> tuple[Floats, float]:
    """Return each row's signed dual coefficient, and the intercept."""
    svm = SVC(kernel="precomputed", C=C).fit(kernel, signs.astype(int), sample_weight=weights)
    dual = np.zeros(len(kernel))
    dual[svm.support_] = svm.dual_coef_[0]
    return dual, float(svm.intercept_[0])


def one_against_the_rest(
    fit: Callable[[Floats], tuple[Floats, float]], signs: Floats
) -> tuple[Floats, Floats]:
    """Fit each column of signs, and stack the coefficients and the intercepts."""
    duals, intercepts = zip(*map(fit, signs.T), strict=True)
    return np.column_stack(duals), np.array(intercepts)


def require_square_matrices(owner: object, n_rows: int, count: int) -> None:
    """Refuse to go on if ``count`` matrices of n × n doubles would not fit in memory."""
    require_memory(
        count * 8 * n_rows**2,
        f"The n × n matrices of {type(owner).__name__} on {n_rows:,} rows",
        "Fit it on a sample of the rows, or use SemiSupervisedELMClassifier, SSELM or XNV.",
    )
