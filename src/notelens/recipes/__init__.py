"""Recipes by name. Each is a module with its `SETTINGS` and a `fit` over the shared parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from notelens.core.errors import unknown

if TYPE_CHECKING:
    from notelens.training.examples import Examples, Fitted

_MODULES = {
    "standard": "standard",
    "semantic": "semantic.recipe",
    "neural": "neural.recipe",
    "latent": "latent",
    "nrc": "nrc",
    "nrc-latent": "nrc_latent",
    "oslo": "oslo.recipe",
}
NAMES = tuple(_MODULES)


@dataclass(frozen=True)
class Recipe:
    procedure: ModuleType

    def resolve(self, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Every setting's value, as JSON."""
        given, known = given or {}, self.procedure.SETTINGS
        for name in given:
            if name not in known:
                raise unknown("setting of this recipe", name, known)
        return {name: each.parse(name, given.get(name, each.default)) for name, each in known.items()}

    def reads_definitions(self) -> bool:
        """Whether it can find a label from its definition alone."""
        return getattr(self.procedure, "reads_definitions", bool)()

    def fit(self, examples: "Examples", settings: Mapping[str, Any], seed: int) -> "Fitted":
        if not self.reads_definitions() or not examples.study.codebook:
            examples.check_floor()
        return self.procedure.fit(examples, settings, seed)


def default_recipe() -> str:
    """The name of the recipe to use where the user names none: `semantic` once it can run."""
    from notelens.encoders.downloads import is_downloaded

    return "semantic" if is_downloaded() else "standard"


def recipe_named(name: str) -> Recipe:
    if name not in NAMES:
        raise unknown("recipe", name, NAMES)
    return Recipe(import_module(f"notelens.recipes.{_MODULES[name]}"))
