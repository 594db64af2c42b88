"""The requirements that pyproject.toml declares, for the scripts that build other environments."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def declared(*extras: str) -> list[str]:
    """The main requirements and those of these extras, with any extra that one names in turn."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    found = list(project["dependencies"])
    for requirement in (each for extra in extras for each in project["optional-dependencies"][extra]):
        inner = requirement.removeprefix("notelens[")
        found += [requirement] if inner == requirement else declared(*inner.rstrip("]").split(","))
    return list(dict.fromkeys(found))
