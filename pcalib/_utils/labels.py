"""Record, compare and align the column labels of pandas objects, whatever their type."""

from typing import Any

import pandas as pd
from sklearn.utils.validation import validate_data

type Labels = list[Any] | pd.Index | None


def get_column_labels(X: Any) -> list[Any] | None:
    """Return the column labels of a DataFrame, the index of a Series, or None."""
    return X.axes[-1].tolist() if isinstance(X, pd.DataFrame | pd.Series) else None


def get_row_labels(X: Any) -> Labels:
    """Return the index of a DataFrame, or None."""
    return X.index if isinstance(X, pd.DataFrame) else None


def get_fitted_labels(model: Any) -> list[Any] | None:
    """Return the column labels that `model` was fitted on, or None if there were none."""
    labels = getattr(model, "feature_names_in_", getattr(model, "_column_labels", None))
    return None if labels is None else list(labels)


def make_component_labels(k: int) -> list[str]:
    """Return PC1, PC2, ... for k components."""
    return [f"PC{number}" for number in range(1, k + 1)]


def format_column(index: Any, labels: Labels) -> str:
    """Return the name of a column in an error message."""
    return f"Column {int(index) if labels is None else labels[index]!r}"


def copy_labels(X: Any, values: Any) -> Any:
    """Return `values` with the labels of X if X is a DataFrame, and unchanged otherwise."""
    return pd.DataFrame(values, X.index, X.columns) if isinstance(X, pd.DataFrame) else values


def record_columns(model: Any, X: Any, column_count: int) -> None:
    """Store the number and the labels of the columns of X on `model`.

    scikit-learn reserves `feature_names_in_` for strings, so other labels are stored privately.
    """
    vars(model).pop("feature_names_in_", None)
    vars(model).pop("_column_labels", None)
    if _has_non_string_labels(X):
        model._column_labels = get_column_labels(X)
    elif hasattr(X, "columns"):
        validate_data(model, X, skip_check_array=True)
    model.n_features_in_ = column_count


def check_columns(model: Any, X: Any, matrix: Any) -> None:
    """Raise ValueError unless X, converted to `matrix`, has the columns that were recorded."""
    has_names = hasattr(model, "feature_names_in_")
    if hasattr(model, "_column_labels") or _has_non_string_labels(X):
        check_label_order(X, get_fitted_labels(model))
        X = matrix
    # validate_data takes longer than a small transform, so it is skipped where it cannot fail.
    if has_names or hasattr(X, "columns") or matrix.shape[1] != model.n_features_in_:
        validate_data(model, X, reset=False, skip_check_array=True)


def check_label_order(X: Any, expected: list[Any] | None) -> None:
    """Raise ValueError if X has column labels other than `expected`, or in another order."""
    actual = get_column_labels(X)
    if actual and expected and not pd.Index(actual).equals(pd.Index(expected)):
        raise ValueError(
            f"X must have the fitted columns {expected} in that order, got {actual}. "
            "Select those columns, or pass X.to_numpy() to match by position."
        )


def align_columns(name: str, values: Any, expected: Labels) -> Any:
    """Return a DataFrame's columns, or a Series, in the order of the labels `expected`.

    `values` is returned unchanged, to be matched by position, if it has none of those labels.
    """
    if (
        expected is None
        or not (labels := get_column_labels(values))
        or set(labels).isdisjoint(expected)
    ):
        return values
    actual, target = pd.Index(labels), pd.Index(expected)
    if actual.equals(target):
        return values
    if actual.is_unique and len(actual) == len(target):
        indices = actual.get_indexer(target)
        if sorted(indices) == list(range(len(actual))):
            return values.take(indices, axis=values.ndim - 1)
    raise ValueError(
        f"{name} must have the labels {list(expected)}, once each, got {labels}. "
        f"Pass {name}.to_numpy() to match by position."
    )


def _has_non_string_labels(X: Any) -> bool:
    if not isinstance(X, pd.DataFrame):
        return False
    if isinstance(X.columns.dtype, pd.StringDtype):
        return X.columns.hasnans
    return any(type(label) is not str for label in X.columns)
