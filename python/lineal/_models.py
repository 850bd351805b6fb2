"""What a model file says of its columns and its front."""

import html
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_TYPESET = 48
_LONGEST_CELL = 160


@dataclass(frozen=True)
class Columns:
    """Places count the training table's columns from 0, without its target."""

    count: int
    names: dict[int, str]  # of those that became features
    texts: set[int]
    named: bool

    @classmethod
    def of(cls, text: str) -> "Columns":
        model = json.loads(text)
        target = model["target"]["number"]
        features = {
            each["number"] - 1 - (0 < target < each["number"]): each for each in model["features"]
        }
        return cls(
            model["columns"] - (target > 0),
            {place: each["column"] for place, each in features.items()},
            {place for place, each in features.items() if "category" in each},
            model["header"],
        )


def equations(text: str, size: int, formula: str) -> list[dict[str, Any]]:
    """A model that was saved without its front is the only member."""
    alone = {"size": size, "formula": formula, "search_loss": None, "train": {}, "validation": {}}
    front = json.loads(text).get("front", {"chosen": 1, "candidates": [alone]})
    return [
        {
            "size": each["size"],
            "search_loss": each["search_loss"],
            "train_loss": each["train"].get("loss"),
            "train_score": each["train"].get("score"),
            "validation_loss": each["validation"].get("loss"),
            "validation_score": each["validation"].get("score"),
            "formula": each["formula"].rstrip(),
            "chosen": number == front["chosen"],
        }
        for number, each in enumerate(front["candidates"], 1)
    ]


def classes(text: str) -> NDArray[Any]:
    """A file has labels as text. They become numbers or booleans again if nothing is lost."""
    labels = json.loads(text)["classes"]
    for kind in (int, float, {"False": False, "True": True}.__getitem__):
        try:
            values = [kind(label) for label in labels]
        except (KeyError, ValueError):
            continue
        if list(map(str, values)) == labels:
            return np.array(values)
    return np.array(labels)


def page(name: str, mathml: str, size: int, formula: str, front: list[dict[str, Any]]) -> str:
    def cell(value: Any) -> str:
        text = "" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)
        cut = text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}..."
        return f"<td style='text-align:left'>{html.escape(cut)}</td>"

    keys = ("size", "train_score", "validation_score", "formula")
    rows = "".join(
        f"<tr style='font-weight:{'bold' if each['chosen'] else 'normal'}'>"
        f"{''.join(map(cell, [index, *(each[key] for key in keys)]))}</tr>"
        for index, each in enumerate(front)
    )
    typeset = mathml.replace("\n", "<br>") if size <= _MOST_TYPESET else ""
    return (
        f"<div><b>{name}</b>, size {size}<div style='overflow-x:auto'>{typeset}</div>"
        f"<pre style='white-space:pre-wrap'>{html.escape(formula)}</pre>"
        "<details><summary>Front</summary><table><tr><th>index</th>"
        f"{''.join(f'<th>{key}</th>' for key in keys)}</tr>{rows}</table></details></div>"
    )


def class_shares(model: str) -> list[float]:
    """What each class's odds are to be multiplied by."""
    stored = json.loads(model)
    return list(stored.get("class_shares", [1.0] * len(stored["classes"])))
