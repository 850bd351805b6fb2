"""Estimators for scikit-learn."""

import numbers
import operator
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _constraints, _models, _runs, _tables
from ._fit import Prediction, predict_within
from ._library import (
    CHOSEN,
    C,
    Handle,
    call,
    create,
    export,
    make_settings,
    notices,
    setting_of,
    warn,
)

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import (
        check_array,
        check_consistent_length,
        check_random_state,
        column_or_1d,
        estimator_html_repr,
    )
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    _found = getattr(sys.modules.get("sklearn"), "__version__", "none that can be imported")
    raise ImportError(
        f"Lineal's estimators need scikit-learn 1.6 or later, and this Python has {_found}. "
        "In a virtual environment, run: pip install 'scikit-learn>=1.6'"
    ) from error

# Up to this many rows in all, a whole weight is that many copies of its row.
_MOST_COPIES = 100_000

_Self = TypeVar("_Self", bound="_Estimator")


class _Search(NamedTuple):
    """What warm_start goes on from."""

    checkpoint: bytes
    seed: int
    generations: int
    first_limit: int | None

    def goal(self, generations: int | None, time_limit: float | None) -> int | None:
        """A limit that has been reached counts again from here."""
        if generations is None and time_limit is None:
            generations = self.first_limit
        if generations is None or generations > self.generations:
            return generations
        return self.generations + generations


def _rows_and_weights(weights: Any, count: int) -> tuple[Any, Any]:
    if weights is None:
        return _tables.ALL_ROWS, None
    weights = np.full(count, weights) if isinstance(weights, numbers.Number) else weights
    weights = _tables.unmasked(weights)
    weights = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has shape {weights.shape}, and X has {count} rows")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample weights must not be negative, nor all zero")
    if np.array_equal(weights, weights.round()) and weights.sum() <= _MOST_COPIES:
        return np.repeat(np.arange(count), weights.astype(np.intp)), None
    return np.flatnonzero(weights), weights[weights > 0]


# scikit-learn reads the parameters from __init__, and compares estimators by identity. A pickle
# that lacks a parameter finds its default in the class.
@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(BaseEstimator):
    generations: int | None = None
    time_limit: float | None = None
    population: int | None = None
    ops: str | Sequence[str] | None = None
    loss: str | None = None
    length: int | str | None = None
    parsimony: float | None = None
    settings: dict[str, Any] | None = None
    n_jobs: int | None = -1
    random_state: int | np.random.RandomState | None = None
    max_size: int | None = None
    guess: str | Sequence[str] | None = None
    stop_at: float | str | None = None
    warm_start: bool = False
    verbose: bool = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.time_limit is not None
        return tags

    def _other_settings(self) -> dict[str, Any]:
        if self.settings is not None and not isinstance(self.settings, Mapping):
            raise TypeError(f"settings must be a dict or None, and is {self.settings!r}")
        return dict(self.settings or {})

    def _settings(self, earlier: _Search | None) -> Handle:
        values = self.get_params()
        jobs, seed = values.pop("n_jobs"), values.pop("random_state")
        for name in ("settings", "warm_start", "verbose", "monotonic_cst", "units", "class_weight"):
            values.pop(name, None)
        if isinstance(self.guess, list | tuple):
            values["guess"] = ";".join(map(str, self.guess))
        if earlier:
            seed = seed if isinstance(seed, numbers.Integral) else earlier.seed
            values["generations"] = earlier.goal(self.generations, self.time_limit)
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        if jobs is not None and (not isinstance(jobs, numbers.Integral) or not jobs):
            raise ValueError(f"n_jobs must be None or a whole number but 0, and is {jobs!r}")
        if jobs is not None and int(jobs) < 0:
            jobs = "auto" if jobs == -1 else max(len(os.sched_getaffinity(0)) + 1 + int(jobs), 1)
        # Estimators in a program's threads all take every CPU, and pinning would hold them up.
        speed = {"threads": 1 if jobs is None else jobs, "pin": False}
        return make_settings(values | speed | {"seed": seed} | self._other_settings())

    def _check_columns(self, columns: list[Any], *, reset: bool) -> None:
        """Which kinds of frame scikit-learn finds names in depends on its version."""
        named = all(isinstance(name, str) for name in columns)
        if reset:
            self.n_features_in_ = len(columns)
            if named:
                self.feature_names_in_ = np.array(columns, object)
            return
        known = list(getattr(self, "feature_names_in_", ()))
        if known and named and columns != known:
            raise ValueError(
                "The feature names should match those that were passed during fit, in their "
                f"order. X has {columns}, and fit had {known}"
            )
        if len(columns) != self.n_features_in_:
            raise ValueError(
                f"X has {len(columns)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        if bool(known) != named:
            warn(b"columns are taken by their places, since only one of X and fit's X has names")

    def _validate(self, X: Any, *, reset: bool) -> Any:
        """Gives a data frame or an array. Neither needs to hold numbers alone."""
        if (frame := _tables.frame_of(X)) is not None:
            if 0 in frame.shape:
                raise ValueError("X has no rows or no columns")
            self._check_columns(frame.columns, reset=reset)
            return frame
        if not reset and _models.Columns.of(self.model_).texts:
            raise ValueError("X must be a data frame, since it had text columns in fit")
        kind = None if _tables.holds_times(X) else np.float64
        X = _tables.unmasked(X)
        return validate_data(self, X, reset=reset, dtype=kind, ensure_all_finite="allow-nan")

    def _encode(self, y: Any, rows: Any) -> tuple[_tables.Typed, list[str]]:
        """The targets of these rows as numbers, and the labels of their classes."""
        raise NotImplementedError

    def _class_weights(self, y: Any, rows: Any, weights: Any) -> Any:
        """The weights of these rows once their classes have had a say."""
        del y, rows
        return weights

    def _constrain(self, names: Sequence[str], settings: Handle) -> None:
        """Adds the settings that name columns. The target's name is the last."""

    def _table(self, X: Any, y: Any, sample_weight: Any, settings: Handle) -> Handle:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        target = y.name if isinstance(getattr(y, "name", None), str) and y.name else None
        X, y = self._validate(X, reset=True), _tables.array_of(y, "y")
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        if y.dtype.kind == "O" and any(each is None for each in y):
            raise ValueError("y has missing values")
        check_consistent_length(range(len(X)), y)
        rows, weights = _rows_and_weights(sample_weight, len(y))
        weights = self._class_weights(y, rows, weights)
        if weights is not None and not weights.all():
            rows, weights = np.arange(len(y))[rows][weights > 0], weights[weights > 0]
        targets, labels = self._encode(y, rows)
        columns = _tables.typed_columns(X, rows)
        names = getattr(self, "feature_names_in_", [None] * len(columns))
        table = _tables.for_training([*columns, targets], [*names, target], len(labels), settings)
        self._constrain(
            [*(each or f"f{i + 1}" for i, each in enumerate(names)), target or "y"], settings
        )
        for number, label in enumerate(labels):
            call("table_set_label", table, number, label)
        if weights is not None:
            _tables.set_weights(table, weights)
        return table

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """X may hold NaN, and as a data frame also text, booleans, dates and durations."""
        self._forget_fit()
        try:
            self._fit(X, y, sample_weight)
        except BaseException:
            self._forget_fit()
            raise
        return self

    def _forget_fit(self) -> None:
        """scikit-learn takes any attribute that ends in _ for a sign of a fit. The search stays, so
        that a refused table does not cost warm_start its progress."""
        for name in [*vars(self)]:
            if name in ("_loaded", "_scored") or (name.endswith("_") and not name.startswith("_")):
                delattr(self, name)

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        earlier: _Search | None = self.__dict__.get("_search") if self.warm_start else None
        settings = self._settings(earlier)
        table = self._table(X, y, sample_weight, settings)
        if earlier:
            run = _runs.resume(table, settings, earlier.checkpoint)
        else:
            run = create("run", "run_create", table, settings)
        try:
            warn(notices("run", run, settings) + _tables.idle_settings(self._other_settings()))
            _runs.advance(run, verbose=bool(self.verbose))
            model = create("model", "run_model", run, CHOSEN)
            self.digest_: str = C.lineal_run_digest(run).decode()
            self.n_generations_: int = max(C.lineal_run_progress(run).contents.generation, 0)
            self._keep_search(run, earlier)
        finally:
            run.close()
        notes = C.lineal_model_front(model).contents.notes.splitlines(keepends=True)
        warn(b"".join(line for line in notes if line.startswith(b"Warning: ")))
        self._keep_model(model)

    def _keep_search(self, run: Handle, earlier: _Search | None) -> None:
        self.__dict__.pop("_search", None)
        if self.warm_start:
            limit = setting_of(C.lineal_run_settings(run), "generations")
            self._search = _Search(
                _runs.checkpoint_of(run),
                int(setting_of(C.lineal_run_settings(run), "seed")),
                self.n_generations_,
                earlier.first_limit if earlier else int(limit) if limit.isdigit() else None,
            )

    def _keep_model(self, model: Handle) -> None:
        self.model_: str = export(model, "json")
        self.formula_ = export(model, "text").rstrip()
        self.size_: int = C.lineal_model_size(model)

    @property
    def equations_(self) -> list[dict[str, Any]]:
        """The front, smallest first. `index` elsewhere is a place in this list."""
        check_is_fitted(self, "model_")
        return _models.equations(self.model_, self.size_, self.formula_)

    @classmethod
    def load(cls: type[_Self], path: str | os.PathLike[str]) -> _Self:
        """A fitted estimator from a file that `save` or `lineal run --model` wrote."""
        self = cls()
        self._keep_model(create("model", "model_read", os.fsencode(path), None))
        labels = _models.classes(self.model_)
        if bool(len(labels)) != isinstance(self, ClassifierMixin):
            other = "LinealClassifier" if len(labels) else "LinealRegressor"
            raise ValueError(f"{os.fspath(path)} holds a model for {other}")
        columns = _models.Columns.of(self.model_)
        self._loaded = True
        self.n_features_in_ = len(columns.names)
        if columns.named:
            self.feature_names_in_ = np.array(list(columns.names.values()), object)
        if len(labels):
            self.classes_ = labels
        return self

    def _model(self, index: int | None = None) -> Handle:
        check_is_fitted(self, "model_")
        model = create("model", "model_parse", self.model_, None)
        if index is None:
            return model
        count = C.lineal_model_front(model).contents.count
        if not -max(count, 1) <= operator.index(index) < max(count, 1):
            raise IndexError(f"index is {index}, and equations_ has {max(count, 1)} members")
        return create("model", "model_pick", model, int(index) % count) if count else model

    def _only_features(self, X: Any, columns: _models.Columns) -> Any:
        """A file knows only the columns that became features, and X may have the others too."""
        names = list(columns.names.values())
        frame = _tables.frame_of(X)
        if frame is not None and columns.named and set(names) <= set(frame.columns):
            return frame[:, names]
        X = _tables.array_of(X, "X") if frame is None else frame
        return X[:, list(columns.names)] if X.shape[1:] == (columns.count,) else X

    def _columns(self, X: Any) -> list[_tables.Typed]:
        known = _models.Columns.of(self.model_)
        loaded = hasattr(self, "_loaded")
        X = self._validate(self._only_features(X, known) if loaded else X, reset=False)
        columns = [_tables.typed_array(np.full(len(X), np.nan))] * known.count
        for given, place in enumerate(known.names if loaded else range(known.count)):
            if isinstance(X, np.ndarray):
                columns[place] = _tables.typed_array(X[:, given])
            else:
                columns[place] = _tables.typed_series(X[:, given], was_text=place in known.texts)
        return columns

    def _rows_for(self, model: Handle, X: Any) -> Handle:
        settings = make_settings({"dates": self._other_settings().get("dates")})
        return _tables.for_predicting(model, self._columns(X), settings)

    def _apply(
        self, X: Any, classes: int, index: int | None
    ) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        model = self._model(index)
        table = self._rows_for(model, X)
        rows = C.lineal_table_rows(table)
        predictions, outputs = np.empty(rows), np.empty((rows, max(classes, 1)), np.float32)
        call("model_predict", model, table, predictions, outputs, None)
        if wild := np.count_nonzero(~np.isfinite(outputs).all(axis=1)):
            warn(f"{wild} of {rows} predictions are not finite".encode())
        if outside := C.lineal_model_rows_outside(model, table):
            warn(f"{outside} of {rows} rows lie outside the range of the training rows".encode())
        return predictions, outputs

    def _html_repr(self) -> str:
        if not hasattr(self, "model_"):
            return str(estimator_html_repr(self))
        mathml = self.export("mathml")
        return _models.page(type(self).__name__, mathml, self.size_, self.formula_, self.equations_)

    def _repr_html_inner(self) -> str:
        return self._html_repr()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return bundle | ({"text/html": self._html_repr()} if "text/html" in bundle else {})

    def export(self, form: str, index: int | None = None) -> str:
        """The model as program, c, python, sympy, latex, mathml, dot, text, line or json."""
        if not isinstance(form, str):
            raise TypeError(f"form must be a string such as 'python', and is {form!r}")
        return export(self._model(index), form)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `lineal predict` and `lineal export`."""
        call("model_save", self._model(), os.fsencode(path))

    def sympy(self, index: int | None = None) -> Any:
        """The model as an expression, or for classes as a Dict of their scores."""
        import sympy

        return sympy.sympify(self.export("sympy", index))


_PARAMETERS = """

    Parameters have the meaning of the command's flags, and None leaves its default. `settings`
    takes any other flag by name. An integer `random_state` is the command's --seed. `n_jobs` counts
    threads as joblib counts processes, and never changes the result. With `warm_start` the next
    fit on the same rows goes on from this one, and `verbose` prints progress to standard error.

    After fit, `formula_` is the model as text, `size_` its operations, `equations_` the front,
    `model_` its file's contents, and `digest_` and `n_generations_` those of the run.
    """


@dataclass(kw_only=True, eq=False, repr=False)
class LinealRegressor(RegressorMixin, _Estimator):
    __doc__ = f"""Finds a formula that predicts a number.{_PARAMETERS}
    `monotonic_cst` has 1, -1 or 0 for each feature, or by name in a dict: whether the model must
    never fall, or never rise, with it. `units` has the unit of each feature and then the target, or
    by name in a dict.
    """

    monotonic_cst: Sequence[int] | Mapping[str, int] | None = None
    units: str | Sequence[str] | Mapping[str, str] | None = None

    def _constrain(self, names: Sequence[str], settings: Handle) -> None:
        for name, value in _constraints.settings_for(self.monotonic_cst, self.units, names).items():
            call("settings_set", settings, name, value)

    def _encode(self, y: Any, rows: Any) -> tuple[_tables.Typed, list[str]]:
        y = y[rows]
        if not _tables.holds_times(y):
            y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        return _tables.typed_array(y), []

    def predict(
        self, X: Any, index: int | None = None, *, interval: float | None = None
    ) -> NDArray[np.float64] | Prediction:
        """With `interval`, also the ends within which a new measurement falls so surely."""
        if interval is None:
            return self._apply(X, 0, index)[0]
        model = self._model(index)
        return predict_within(model, self._rows_for(model, X), interval)


@dataclass(kw_only=True, eq=False, repr=False)
class LinealClassifier(ClassifierMixin, _Estimator):
    __doc__ = f"""Finds a formula for each class, of which the highest wins.{_PARAMETERS}
    `class_weight` is "balanced" or a dict of each class's weight, as in scikit-learn.
    """

    class_weight: str | Mapping[Any, float] | None = None

    # The places in `classes_` of those that the model scores. One without weight has no score.
    _scored = cast("NDArray[np.intp] | slice", slice(None))

    def _class_weights(self, y: Any, rows: Any, weights: Any) -> Any:
        if self.class_weight is None:
            return weights
        check_classification_targets(y)
        classes, places = np.unique(y, return_inverse=True)
        shares = compute_class_weight(self.class_weight, classes=classes, y=y)
        if isinstance(self.class_weight, str):  # balanced, by the weights that the rows have
            totals = np.bincount(places[rows], weights, len(classes))
            shares = np.divide(1, totals, np.zeros(len(classes)), where=totals > 0)
        if not np.isfinite(shares).all() or shares.min() < 0 or not shares[places[rows]].any():
            raise ValueError("class weights must be finite and not negative, nor all zero")
        return shares[places[rows]] * (1 if weights is None else weights)

    def _encode(self, y: Any, rows: Any) -> tuple[_tables.Typed, list[str]]:
        check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        self._scored = np.unique(places[rows])
        targets = np.searchsorted(self._scored, places[rows])
        return _tables.typed_array(targets), [str(label) for label in self.classes_[self._scored]]

    def predict(self, X: Any, index: int | None = None) -> NDArray[Any]:
        check_is_fitted(self, "model_")
        classes = self.classes_[self._scored]
        return np.take(classes, self._apply(X, len(classes), index)[0].astype(np.intp))

    def predict_proba(self, X: Any, index: int | None = None) -> NDArray[np.float64]:
        """The softmax of the classes' scores, corrected for their shares under loss="balanced".

        A class whose weights were all 0 gets 0."""
        check_is_fitted(self, "model_")
        outputs = self._apply(X, len(self.classes_[self._scored]), index)[1]
        scores = np.nan_to_num(outputs, nan=-np.inf).astype(np.float64).clip(-1e300)
        with np.errstate(divide="ignore"):
            scores += np.log(_models.class_shares(self.model_))
        odds = np.zeros((len(scores), len(self.classes_)))
        odds[:, self._scored] = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds
