"""scikit-learn learners, fitted and then exported as plain arrays.

A model must load without pickle and under any scikit-learn version, so the arrays alone determine
the probabilities. Labels are consecutive integers from 0, and every class has at least one row.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import log_softmax, softmax

Arrays = Mapping[str, NDArray[Any]]
Labels = NDArray[np.intp]
Probabilities = NDArray[np.float64]

_CALIBRATION_FOLDS = 3
_MARGIN_SCALES = np.geomspace(0.25, 8, 21)
_DEFAULT_MARGIN_SCALE = 2.0
_MAX_DEFAULT_K = 15


@dataclass(frozen=True)
class LearnerConfig:
    """Hyperparameters, where None selects the learner's default.

    Attributes:
        C: The inverse regularization strength of `logistic` and `svm`.
        k: The neighbor count of `knn`.
        seed: The random state of `svm` and `tree`.
    """

    C: float | None
    k: int | None
    seed: int


def _fit_logistic(X: Any, y: Labels, config: LearnerConfig) -> Arrays:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=config.C or 30, max_iter=1000).fit(X, y)
    return _pack_linear_model(model.coef_, model.intercept_)


def _fit_svm(X: Any, y: Labels, config: LearnerConfig) -> Arrays:
    """Fit a linear SVM, and calibrate the softmax scale of its margins by cross-validation."""
    from sklearn.model_selection import cross_val_predict
    from sklearn.svm import LinearSVC

    model = LinearSVC(C=config.C or 1, max_iter=10_000, random_state=config.seed)
    scale = _DEFAULT_MARGIN_SCALE
    calibration_rows = np.flatnonzero(np.bincount(y)[y] >= _CALIBRATION_FOLDS)
    classes, labels = np.unique(y[calibration_rows], return_inverse=True)
    if len(classes) > 1:
        margins = cross_val_predict(
            model, X[calibration_rows], labels, cv=_CALIBRATION_FOLDS, method="decision_function"
        )
        margins = _expand_binary_scores(margins.reshape(len(labels), -1))
        log_likelihoods = [
            log_softmax(candidate * margins, 1)[range(len(labels)), labels].sum()
            for candidate in _MARGIN_SCALES
        ]
        scale = _MARGIN_SCALES[np.argmax(log_likelihoods)]
    model.fit(X, y)
    return _pack_linear_model(scale * model.coef_, scale * model.intercept_)


def _fit_bayes(X: Any, y: Labels, config: LearnerConfig) -> Arrays:
    from sklearn.naive_bayes import GaussianNB, MultinomialNB

    if sparse.issparse(X):
        multinomial = MultinomialNB(alpha=0.03).fit(X, y)
        return _pack_linear_model(multinomial.feature_log_prob_, multinomial.class_log_prior_)
    # The smoothing gives a class with a single row a usable variance.
    gaussian = GaussianNB(var_smoothing=0.1).fit(X.astype(np.float64), y)
    means, variances = gaussian.theta_, np.maximum(gaussian.var_, 1e-9)
    bias = np.log(gaussian.class_prior_) - (np.log(variances) + means**2 / variances).sum(1) / 2
    return {"weights": (means / variances).T, "square_weights": -0.5 / variances.T, "bias": bias}


def _pack_linear_model(weights: NDArray[Any], bias: NDArray[Any]) -> Arrays:
    return {
        "weights": _expand_binary_scores(weights.T).astype(np.float32),
        "bias": _expand_binary_scores(bias),
    }


def _expand_binary_scores(scores: NDArray[Any]) -> NDArray[Any]:
    """Prepend the zero score of the first class, which scikit-learn omits for binary problems."""
    return scores if scores.shape[-1] > 1 else np.concatenate([0 * scores, scores], axis=-1)


def _predict_linear(arrays: Arrays, X: Any) -> Probabilities:
    scores = X @ arrays["weights"] + arrays["bias"]
    if "square_weights" in arrays:
        scores += X**2 @ arrays["square_weights"]
    return np.asarray(softmax(scores.astype(np.float64), axis=1))


def _fit_tree(X: Any, y: Labels, config: LearnerConfig) -> Arrays:
    from sklearn.tree import DecisionTreeClassifier

    # Leaves with several rows give probabilities other than 0 and 1.
    min_leaf_size = int(np.clip(len(y) // 50, 1, 5))
    tree = (
        DecisionTreeClassifier(min_samples_leaf=min_leaf_size, random_state=config.seed)
        .fit(X, y)
        .tree_
    )
    return {
        "left": tree.children_left.copy(),
        "right": tree.children_right.copy(),
        "feature": tree.feature.copy(),
        "threshold": tree.threshold.copy(),
        "shares": tree.value[:, 0] / tree.value.sum(axis=2),
    }


def _predict_tree(arrays: Arrays, X: Any) -> Probabilities:
    nodes = np.zeros(X.shape[0], np.intp)
    # A child's index exceeds its parent's, and a leaf's children are -1.
    while len(rows := np.flatnonzero(np.minimum(arrays["left"], arrays["right"])[nodes] > nodes)):
        current_nodes = nodes[rows]
        values = np.asarray(X[rows, arrays["feature"][current_nodes]]).ravel()
        goes_left = values <= arrays["threshold"][current_nodes]
        nodes[rows] = np.where(
            goes_left, arrays["left"][current_nodes], arrays["right"][current_nodes]
        )
    return arrays["shares"][nodes]


def _fit_knn(X: Any, y: Labels, config: LearnerConfig) -> Arrays:
    k = config.k or min(_MAX_DEFAULT_K, round(len(y) ** 0.5))
    rows = {"rows": X}
    if sparse.issparse(X):
        rows = {"data": X.data, "indices": X.indices, "indptr": X.indptr}
    return {**rows, "labels": y, "k": np.array(min(k, len(y)))}


def _predict_knn(arrays: Arrays, X: Any) -> Probabilities:
    from sklearn.neighbors import KNeighborsClassifier

    rows: Any = arrays.get("rows")
    if rows is None:
        csr_arrays = arrays["data"], arrays["indices"], arrays["indptr"]
        rows = sparse.csr_matrix(csr_arrays, shape=(len(arrays["labels"]), X.shape[1]))
    model = KNeighborsClassifier(int(arrays["k"]), weights="distance", metric="cosine")
    return np.asarray(model.fit(rows, arrays["labels"]).predict_proba(X), np.float64)


class Learner(NamedTuple):
    fit: Callable[[Any, Labels, LearnerConfig], Arrays]
    predict_proba: Callable[[Arrays, Any], Probabilities]


LEARNERS = {
    "knn": Learner(_fit_knn, _predict_knn),
    "logistic": Learner(_fit_logistic, _predict_linear),
    "bayes": Learner(_fit_bayes, _predict_linear),
    "svm": Learner(_fit_svm, _predict_linear),
    "tree": Learner(_fit_tree, _predict_tree),
}
