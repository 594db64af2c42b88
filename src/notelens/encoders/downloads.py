"""Fetch the pretrained models once, into a folder that can be copied to a machine with no network."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from notelens.core import progress
from notelens.core.errors import NotelensError, import_extra
from notelens.encoders.catalogue import ENGLISH, KITS, MULTILINGUAL, SMALL, Kit, Published

# Data only: no Python file and no pickle is ever fetched.
FILES = ("config.json", "tokenizer.json", "model.safetensors")
_LIBRARIES = ("torch", "tokenizers", "safetensors")
WHAT_IT_ADDS = (
    "`notelens download` adds models that understand meaning: indirect wording, negation, and labels from "
    "definitions alone."
)


class Pending(NamedTuple):
    name: str
    megabytes: int
    licence: str
    purpose: str


def models_folder() -> Path:
    """The folder that NOTELENS_MODELS names, or else one in the user's data folder."""
    if named := os.environ.get("NOTELENS_MODELS"):
        return Path(named).expanduser()
    from platformdirs import user_data_path

    return user_data_path("notelens", appauthor=False) / "models"


def downloaded_kits() -> list[Kit]:
    """The kits that can be used here, the preferred one first. It imports none of their libraries."""
    present = [kit for kit in KITS.values() if all(map(_is_present, kit.models))]
    return present if present and all(map(find_spec, _LIBRARIES)) else []


def is_downloaded() -> bool:
    """Whether the recipe `semantic` can run."""
    return bool(downloaded_kits())


def folder_of(model: Published, kit: Kit) -> Path:
    """Where a downloaded model lies. It is never fetched here: the error names the command that does."""
    if not _is_present(model):
        option = "" if kit.name == ENGLISH.name else f" --{kit.name}"
        raise NotelensError(
            f"This needs {model.name}, which is not in {models_folder()}. Run `notelens download{option}`, "
            "or copy that folder from a machine that has it."
        )
    return _place(model)


def pending(multilingual: bool = False, small: bool = False) -> list[Pending]:
    """What `download` would fetch with the same arguments."""
    return [
        Pending(each.name, each.megabytes, each.licence, each.purpose)
        for each in _missing(multilingual, small)
    ]


def download(multilingual: bool = False, small: bool = False) -> Path:
    """Fetch the English models, or the multilingual or the small ones, unless they are here. Return their folder.

    A model takes its place only when it is whole, so it is safe to stop and start again.
    """
    import_extra("torch", "semantic", "The downloaded models' use")
    for model in _missing(multilingual, small):
        try:
            _fetch(model)
        except NotelensError:
            raise
        except Exception as error:  # the hub's errors and its HTTP client's share no base
            raise NotelensError(
                f"{model.name} could not be downloaded into {models_folder()} ({type(error).__name__}). Check the "
                "connection and the free space, and run this again; or copy that folder from another machine."
            ) from error
    return models_folder()


def _missing(multilingual: bool, small: bool) -> list[Published]:
    kits = [MULTILINGUAL] * multilingual + [SMALL] * small or [ENGLISH]
    return [model for kit in kits for model in kit.models if not _is_present(model)]


def _place(model: Published) -> Path:
    return models_folder() / f"{model.name.partition('/')[2]}@{model.revision[:8]}"


def _is_present(model: Published) -> bool:
    folder = _place(model)
    return all((folder / name).is_file() for name in FILES)


def _fetch(model: Published) -> None:
    from notelens.encoders.hub import hub

    place = _place(model)
    draft = place.with_name(f"{place.name}.part")
    draft.mkdir(parents=True, exist_ok=True)
    with progress.task(f"Downloading {model.name}", model.megabytes) as advance:
        for name in FILES:
            hub.hf_hub_download(
                model.name,
                name,
                revision=model.revision,
                local_dir=draft,
                token=False,
                tqdm_class=_bar(advance),
            )
    shutil.rmtree(draft / ".cache", ignore_errors=True)
    shutil.rmtree(place, ignore_errors=True)
    draft.rename(place)


def _bar(advance: progress.Advance) -> type:
    """A progress bar, as the hub's client wants one, that shows nothing itself."""
    from tqdm import tqdm

    class Reporting(tqdm):
        def __init__(self, **given: Any) -> None:
            super().__init__(total=given.get("total"), disable=True)

        def update(self, n: float | None = 1) -> None:
            advance((n or 0) / 1e6)

    return Reporting
