"""Values as users give them: from NumPy, pandas and Polars, and ids as they were typed."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl


def python_values(values: Iterable[Any]) -> list[Any]:
    """A list, NumPy array, or pandas or Polars series as plain values, with None for each missing one."""
    if hasattr(values, "notna"):
        values = values.astype(object).where(values.notna(), None)  # type: ignore[attr-defined]
    return [_python_value(value) for value in values]


def _python_value(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif isinstance(value, pl.Series | tuple):
        value = list(value)
    elif isinstance(value, set | frozenset):
        value = sorted(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def id_keys(ids: pl.Series) -> pl.Series:
    """Ids without what typing and spreadsheets vary: `P 01`, `p-1` and `p1` get one key, but `1-11` and `11-1` two."""
    distinct = ids.drop_nulls().unique()
    keys = (
        distinct.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(r"[\s_.#-]+", "-")
        .str.replace_all(r"(^|\D)-", "$1")
        .str.replace_all(r"-(\D|$)", "$1")
        .str.replace_all(r"(^|\D)0+(\d)", "$1$2")
    )
    return ids if keys.equals(distinct) else ids.replace(distinct, keys)
