"""The starter models for the 15 i2b2 labels: which ones ship in the package, and which can run here."""

from importlib.resources import files
from pathlib import Path

from notelens.core.codebook import Codebook
from notelens.encoders.downloads import downloaded_kits

STARTER_NOTICE = (
    "The starter model is a starting point: trained on model-written text, not validated on real notes."
)
BUILT_IN = "built-in"


def starter_file(name: str) -> Path:
    """A file of the package's `starter` folder."""
    return Path(str(files("notelens") / "starter" / name))


def usable_starters() -> dict[str, Path]:
    """The starters that can run here, the best for English first, by their kit's name or BUILT_IN."""
    paths = {
        name: starter_file(f"{name}.notelens")
        for name in (*(kit.name for kit in downloaded_kits()), BUILT_IN)
    }
    return {name: path for name, path in paths.items() if path.is_file()}


def starter_codebook() -> Codebook:
    """The 15 labels, with their definitions and cue phrases."""
    from notelens.formats.codebooks import read_codebook

    return read_codebook(starter_file("codebook.csv"))
