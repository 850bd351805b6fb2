"""Scoring and selecting in populations that are bred elsewhere."""

import contextlib
import ctypes
import json
import operator
import os
import random
import threading
from collections.abc import Iterator, Mapping
from ctypes import c_bool, c_char, c_char_p, c_double, c_uint32, c_uint64
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _tables, _trees
from ._extensions import Extensions, Function
from ._library import C, Handle, call, create, make_settings, notices, setting_of, text_of, warn
from ._population import Population, as_list, checked, copy_of, parse_programs, whole_numbers
from ._tree_names import TreeNames, read_primitives
from ._trees import Converted

if TYPE_CHECKING:
    from ._profiler import Profiler

_LOSSES, _OUTPUTS, _ERRORS = range(3)
_EPSILONS = {"auto": -1, "population": -2}
_COUNTED_LOSSES = ("hamming", "error", "balanced")


class _Stage(ctypes.Structure):
    _fields_ = (
        *(("first", c_uint64), ("count", c_uint64), ("seconds", c_double), ("backend", c_char_p)),
        *(("threads", c_uint32), ("tile", c_uint32), ("sharing", c_bool), ("speculating", c_bool)),
        *(("cache_points", c_uint32), ("reason", c_char * 96)),
    )


class Fitted(NamedTuple):
    """`programs` hold the fitted constants, slopes and intercepts, and can be scored as they are.

    `constants` has, for each tree, its constants in prefix order. It is empty for other programs.
    """

    programs: Population
    constants: list[NDArray[np.float32]]
    slopes: NDArray[np.float32]
    intercepts: NDArray[np.float32]


def _relatives(parents: ArrayLike, count: int) -> NDArray[np.int32]:
    places = whole_numbers(parents, "parents")
    if places.shape != (count,):
        raise ValueError("parents must have a value for each program")
    if count and (places.min() < -(2**31) or places.max() >= 2**31):
        raise ValueError("parents must be places in the last call, or -1")
    return np.ascontiguousarray(places, np.int32)


def _count(value: Any, name: str) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**31:
        raise ValueError(f"{name} must be a whole number from 0, and is {value!r}")
    return int(value)


def _copy(values: Any, name: str) -> NDArray[Any]:
    return np.array(_tables.array_of(values, name))


def _holds_truths(X: NDArray[Any]) -> bool:
    return bool(((X == 0) | (X == 1)).all())


def _table_of(X: Any, y: Any, classes: int, weights: Any) -> Handle:
    table = _tables.from_arrays(X, y, classes)
    if weights is not None:
        weights = _tables.doubles(weights, "weights")
        if weights.shape != np.shape(y)[:1] or not (np.isfinite(weights) & (weights > 0)).all():
            raise ValueError("weights must have a positive number for each row")
        _tables.set_weights(table, weights)
    return table


class Evaluator:
    """Scores one population after another on the rows of X, on every core.

    With `classes`, y holds class numbers from 0. Otherwise it may have a column for each of several
    outputs. `primitives` is the primitive set of DEAP's trees, whose functions and names then mean
    what they do in it. `operators` are functions of one or two arrays by name, and `names` says
    what names in trees stand for; both come before the set. `settings` are the command's flags by
    name, such as loss="absolute" or threads=4; the loss may also be a function of outputs and
    targets that gives one for each row.

    It can be pickled, and a forked process starts its own workers.
    """

    # What an evaluator from an older pickle lacks.
    _weights: Any = None
    _operators: Mapping[str, Function] = {}
    _names: Mapping[str, str | float] = {}
    _registers: Mapping[str, NDArray[Any]] = {}
    _primitives: Mapping[str, str] = {}
    _profiler: "Profiler | None" = None

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        classes: int = 0,
        weights: ArrayLike | None = None,
        primitives: Any = None,
        operators: Mapping[str, Function] | None = None,
        names: Mapping[str, str | float] | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(weights, str):  # a column's name, which draws a notice
            settings["weights"], weights = weights, None
        self._recipe = (_copy(X, "X"), _copy(y, "y"), _count(classes, "classes"), settings)
        self._weights = None if weights is None else _copy(weights, "weights")
        self._operators, self._names = dict(operators or {}), dict(names or {})
        if primitives is not None:
            given, boolean = {*self._operators, *self._names}, settings.get("loss") == "hamming"
            self._primitives, own = read_primitives(primitives, given, boolean=boolean)
            self._operators |= own
        self._rows: NDArray[np.uintp] | None = None
        warn(self._start())

    def _start(self) -> bytes:
        """Returns the notices, which only the process that made the evaluator shows."""
        X, y, classes, values = self._recipe
        loss = values.get("loss")
        self._table = _table_of(X, y, classes, self._weights)
        self._settings = make_settings(values | ({"loss": None} if callable(loss) else {}))
        self._extensions = Extensions(self._settings, self._operators, loss)
        self._handle = create("evaluator", "evaluator_create", self._table, self._settings)
        self._boolean = loss == "hamming"
        self._tree_names = TreeNames(
            self._settings,
            self._names,
            self._extensions.names,
            self._primitives,
            boolean=self._boolean,
        )
        self._tree_names.features_are_truths = self._boolean or _holds_truths(X)
        self._process, self._lock = os.getpid(), threading.RLock()
        if self._rows is not None:
            self.set_rows(self._rows)
        for function, registers in self._registers.items():
            call(function, self._handle, registers, len(registers))
        idle = notices("evaluator", self._handle, self._settings) + _tables.idle_settings(values)
        return bytes(C.lineal_table_notes(self._table)) + idle

    def __getstate__(self) -> dict[str, Any]:
        kept = ("_recipe", "_rows", "_weights", "_operators", "_names", "_primitives", "_registers")
        return {name: getattr(self, name) for name in kept} | {"_process": None}

    @contextlib.contextmanager
    def _using(self) -> Iterator[Handle]:
        if self._process != os.getpid():
            self._profiler = None
            self._start()
        with self._lock:
            yield self._handle

    def _call_workers(self, function: str, *arguments: Any) -> None:
        with self._profiler._in_library() if self._profiler else contextlib.nullcontext():
            call(function, self._handle, *arguments)
        if failure := self._extensions.take_failure():
            self.set_rows(self._rows)  # which empties the memo
            raise failure

    @property
    def _width(self) -> int:
        _, y, classes, _ = self._recipe
        return int(y.shape[1] if y.ndim == 2 else 1 if self._boolean else max(classes, 1))

    @property
    def _row_count(self) -> int:
        return len(self._recipe[1] if self._rows is None else self._rows)

    def set_table(
        self, X: ArrayLike, y: ArrayLike, *, classes: int = 0, weights: ArrayLike | None = None
    ) -> None:
        """Uses all rows of another table. The output registers return to the first ones."""
        X, y, classes = _copy(X, "X"), _copy(y, "y"), _count(classes, "classes")
        table = _table_of(X, y, classes, weights)
        with self._using() as handle:
            call("evaluator_set_table", handle, table)
            self._table, self._rows, self._recipe = table, None, (X, y, classes, self._recipe[3])
            self._weights = None if weights is None else _copy(weights, "weights")
            self._tree_names.features_are_truths = self._boolean or _holds_truths(X)
            self._registers = {k: v for k, v in self._registers.items() if "initial" in k}
        warn(C.lineal_table_notes(table))

    def set_rows(self, rows: ArrayLike | None) -> None:
        """Uses these rows from now on, by their numbers; they may repeat. None means all."""
        if rows is not None and not np.size(rows):
            raise ValueError("rows must not be empty")
        with self._using() as handle:
            every = np.arange(len(self._recipe[1]), dtype=np.uintp)
            chosen = None if rows is None else every[np.ravel(rows)]
            call("evaluator_set_rows", handle, chosen, 0 if chosen is None else len(chosen))
            self._rows = chosen

    def set_loss(self, loss: str) -> None:
        """Takes a value of the flag --loss."""
        with self._using() as handle:
            call("evaluator_set_loss", handle, loss)
            values = self._recipe[3]
            self._recipe = (*self._recipe[:3], values if loss == "own" else values | {"loss": loss})

    def _set_registers(self, function: str, registers: NDArray[Any]) -> None:
        with self._using() as handle:
            call(function, handle, registers, len(registers))
            self._registers = {**self._registers, function: registers}

    def set_initial_registers(self, values: ArrayLike) -> None:
        """Starts the first registers at these values, and the rest at 0."""
        self._set_registers("evaluator_set_initial_registers", np.array(values, np.float32).ravel())

    def set_output_registers(self, registers: ArrayLike) -> None:
        """Reads the results from these registers, counted from 0: one for each target or class."""
        numbers = [_count(each, "a register") for each in np.ravel(registers)]
        self._set_registers("evaluator_set_output_registers", np.array(numbers, np.uint32))

    @property
    def operators(self) -> dict[str, int]:
        """The codes of the caller's own operators, for packed instructions."""
        with self._using():
            return dict(self._extensions.codes)

    @property
    def work(self) -> dict[str, Any]:
        """What it has done so far, and what it avoided, as in the command's JSON."""
        with self._using() as handle:
            return dict(json.loads(text_of("json_of_work", handle)))

    @property
    def stages(self) -> list[dict[str, Any]]:
        """Which automatic settings ran for which calls, and why."""
        stages: list[dict[str, Any]] = []
        with self._using() as handle:
            while address := C.lineal_evaluator_stage(handle, len(stages)):
                stage = _Stage.from_address(address)
                fields = {field[0]: getattr(stage, field[0]) for field in _Stage._fields_}
                stages.append(
                    fields | {name: fields[name].decode() for name in ("backend", "reason")}
                )
        return stages

    def setting(self, name: str) -> str:
        """The value that a setting has been resolved to."""
        with self._using() as handle:
            return setting_of(C.lineal_evaluator_settings(handle), name.replace("_", "-"))

    def _read(self, population: Any, *, locate: bool = False) -> Population | Converted:
        if isinstance(population, Population):
            return checked(population)
        programs = as_list(population)
        with self._profiler._converting() if self._profiler else contextlib.nullcontext():
            if not programs or not _trees.is_tree(programs[0]):
                return parse_programs([*map(self._extensions.in_program, programs)], self._settings)
            if isinstance(programs[0], str):
                nodes = _trees.parse(programs, self._settings, self._tree_names.in_text)
            else:
                nodes = _trees.walk(programs, self._width, self._tree_names.resolve)
            return _trees.convert(nodes, self._width, locate=locate)

    def pack(self, population: Any) -> Population:
        """Trees or texts as packed records, which every method takes without converting them."""
        with self._using():
            read = self._read(population)
        return read.population if isinstance(read, Converted) else read

    def fit(self, population: Any, *, steps: int = 10, scale: bool = True) -> Fitted:
        """Fits each program's constants by least squares, in up to `steps` steps. With `scale`, its
        output also gets the best slope and intercept."""
        with self._using():
            read = self._read(population, locate=bool(steps))
            code, offsets = read.population if isinstance(read, Converted) else read
            fixed = None
            if isinstance(read, Converted):
                fixed = np.ones(2 * len(code), bool)
                fixed[read.places] = False
            made, count = ctypes.c_void_p(), len(offsets) - 1
            arguments = (code, offsets, count, fixed, _count(steps, "steps"), bool(scale))
            try:
                self._call_workers("evaluator_fit", *arguments, ctypes.byref(made))
            finally:
                handle = Handle("programs", made.value) if made.value else None
        assert handle
        programs = copy_of(handle)
        values, ends = programs.instructions["constants"], programs.offsets[1:]
        constants = []
        if isinstance(read, Converted) and steps:
            moved = 4 * bool(scale) * np.repeat(np.arange(count), read.counts)
            fitted = values.ravel()[read.places.astype(np.intp) + moved]
            constants = np.split(fitted, np.cumsum(read.counts)[:-1])
        if scale:
            return Fitted(programs, constants, values[ends - 2, 1], values[ends - 1, 1])
        return Fitted(programs, constants, np.ones(count, np.float32), np.zeros(count, np.float32))

    def _evaluate(
        self, population: Any, parents: ArrayLike | None, wanted: int, *, scale: bool
    ) -> NDArray[Any]:
        with self._using():
            code, offsets = (
                self.fit(population, steps=0).programs if scale else self.pack(population)
            )
            count, rows = len(offsets) - 1, self._row_count
            relatives = None if parents is None else _relatives(parents, count)
            shape = [(count,), (count, self._width, rows), (count, rows)][wanted]
            result = np.empty(shape, np.float64 if wanted == _LOSSES else np.float32)
            results = [result if place == wanted else None for place in range(3)]
            self._call_workers("evaluate", code, offsets, count, relatives, *results)
        return result

    def losses(
        self, population: Any, parents: ArrayLike | None = None, *, scale: bool = False
    ) -> NDArray[np.float64]:
        """Each program's mean loss, or infinity. `parents` is a hint for speed: for each program,
        the place of a relative in the last call, or -1. `scale` is as in `fit`."""
        return self._evaluate(population, parents, _LOSSES, scale=scale)

    def outputs(
        self, population: Any, parents: ArrayLike | None = None, *, scale: bool = False
    ) -> NDArray[Any]:
        """By program and row; for classes or several targets, by program, output and row."""
        outputs = self._evaluate(population, parents, _OUTPUTS, scale=scale)
        _, y, classes, _ = self._recipe
        outputs = outputs if y.ndim == 2 or (classes and not self._boolean) else outputs[:, 0]
        return outputs.astype(bool) if self._boolean else outputs

    def errors(
        self, population: Any, parents: ArrayLike | None = None, *, scale: bool = False
    ) -> NDArray[np.float32]:
        """The loss by program and row."""
        return self._evaluate(population, parents, _ERRORS, scale=scale)

    def lexicase(
        self,
        population: Any,
        count: int,
        seed: int | None = None,
        *,
        epsilon: float | str = "auto",
        down_sample: int | None = None,
        scale: bool = False,
    ) -> NDArray[np.intp]:
        """The places of `count` programs, picked by lexicase selection on their errors.

        `population` may also be a matrix of errors by program and case. `epsilon` is a number,
        "auto" for the median absolute deviation among the programs that are left, or "population"
        for that of them all. With `down_sample`, only so many cases are drawn for this call.
        Without a seed it draws one from the module `random`, as DEAP's selections do.
        """
        given = isinstance(population, np.ndarray) and population.dtype.kind in "biuf"
        errors = np.ascontiguousarray(
            population if given else self.errors(population, scale=scale), np.float32
        )
        if errors.ndim != 2:
            raise ValueError("errors must have two dimensions: programs and cases")
        if epsilon not in _EPSILONS and (isinstance(epsilon, str) or not epsilon >= 0):
            raise ValueError(
                f"epsilon must be 'auto', 'population' or a number from 0, and is {epsilon!r}"
            )
        if epsilon == "auto" and not given and self.setting("loss") in _COUNTED_LOSSES:
            epsilon = 0
        if down_sample is not None and not _count(down_sample, "down_sample"):
            raise ValueError("down_sample must be at least one case")
        selected = np.empty(_count(count, "count"), np.uint32)
        with self._using():
            stream = random.getrandbits(64) if seed is None else operator.index(seed)
            tolerance = _EPSILONS[epsilon] if isinstance(epsilon, str) else epsilon
            self._call_workers(
                "lexicase",
                errors,
                *errors.shape,
                tolerance,
                down_sample or 0,
                stream,
                selected,
                count,
            )
        return selected.astype(np.intp)
