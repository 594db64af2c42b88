"""Where the studies begun in the browser are kept, and which studies were opened lately."""

import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import platformdirs

from notelens.core.errors import NotelensError
from notelens.core.files import replacing
from notelens.formats.documents.folders import file_names
from notelens.study.reviewdb import SUFFIX

REMEMBERED = 20  # studies kept elsewhere; those in the folder itself are always listed


def folder() -> Path:
    """`NOTELENS_STUDIES`, or else the user's data folder: "Documents" is often copied to a cloud service."""
    chosen = os.environ.get("NOTELENS_STUDIES")
    return Path(chosen or platformdirs.user_data_path("notelens", appauthor=False) / "studies").absolute()


def new_path(name: str) -> Path:
    """A path in the folder that no file has, named as nearly `name` as every system allows."""
    stem = file_names()(" ".join(name.split()) or "Study")
    names = (f"{stem}{f' {number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(path for path in map(_made_folder().joinpath, names) if not path.exists())


def recent() -> list[Path]:
    """The studies that still exist, the last changed first."""
    paths = {path.resolve() for path in (*_remembered(), *folder().glob(f"[!.]*{SUFFIX}")) if path.is_file()}
    return sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)


def remember(path: Path) -> None:
    """List a study that lies outside the folder. The list is a convenience, so a failure stops nothing."""
    paths = list(dict.fromkeys([path.resolve(), *_remembered()]))[:REMEMBERED]
    with suppress(NotelensError), replacing(_made_folder() / "recent.json") as draft:
        draft.write_text(json.dumps(list(map(str, paths))), encoding="utf-8")


def _remembered() -> list[Path]:
    try:
        return list(map(Path, json.loads((folder() / "recent.json").read_text(encoding="utf-8"))))
    except (OSError, ValueError, TypeError):
        return []


def _made_folder() -> Path:
    try:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise NotelensError(
            f"{folder()} could not be made: {error.strerror}. Name another folder in NOTELENS_STUDIES."
        ) from error
    return folder()
