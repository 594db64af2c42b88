"""The settings of training procedures, and how a user's values are checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from notelens.core.errors import NotelensError, unknown

Settings = Mapping[str, Any]
_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@dataclass(frozen=True)
class Setting:
    """The default gives the type: a flag, a whole number, a number, a word, or a tuple of names."""

    default: Any
    least: float = 0
    most: float = math.inf
    choices: tuple[str, ...] = ()

    def parse(self, name: str, given: Any) -> Any:
        word = str(given).strip()
        if isinstance(self.default, tuple):
            names = word.split(",") if isinstance(given, str) else map(str, given)
            return [each.strip() for each in names if each.strip()]
        if isinstance(self.default, bool):
            if word.lower() not in _YES + _NO:
                raise NotelensError(f"The setting {name} must be true or false, not {word!r}.")
            return word.lower() in _YES
        if isinstance(self.default, str):
            if self.choices and word not in self.choices:
                raise unknown(f"value of {name}", word, self.choices)
            return word
        try:
            number = type(self.default)(word)
        except ValueError:
            number = math.nan
        if not (math.isfinite(number) and self.least <= number <= self.most):
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            limits = (
                f"from {self.least:g} to {self.most:g}"
                if self.most < math.inf
                else f"of {self.least:g} or more"
            )
            raise NotelensError(f"The setting {name} must be {kind} {limits}, not {word!r}.")
        return number


def common_settings(features: tuple[str, ...], folds: int) -> dict[str, Setting]:
    return {
        "features": Setting(features),
        "min_documents": Setting(3, least=1),
        "folds": Setting(folds, 2, 100),
    }
