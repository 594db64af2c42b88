"""The model file: a ZIP of one JSON document and plain arrays. Nothing in it is ever executed."""

import json
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from notelens.core.errors import NotelensError
from notelens.core.files import PathLike

Built = TypeVar("Built")
FORMAT, VERSION = "notelens model", 2
MOST_BYTES = 8 * 2**30
MOST_JSON_BYTES = 2**30
_INDEX = "model.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
)


def write(file: Path | IO[bytes], content: dict[str, Any]) -> None:
    arrays: list[np.ndarray] = []

    def refer(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a model file can't hold a {type(value).__name__}")
        arrays.append(value)
        return {"$array": [len(arrays) - 1, value.dtype.newbyteorder("<").str, value.shape]}

    index = json.dumps({"format": FORMAT, "version": VERSION, **content}, default=refer, allow_nan=False)
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_INDEX), index, zipfile.ZIP_DEFLATED, 1)
        for number, array in enumerate(arrays):
            data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
            archive.writestr(zipfile.ZipInfo(f"arrays/{number}"), data)


def is_model_file(path: PathLike) -> bool:
    if Path(path).suffix.lower() == ".notelens":
        return True
    if not zipfile.is_zipfile(path):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return _INDEX in archive.namelist()
    except zipfile.BadZipFile:
        return False


def read(path: PathLike | IO[bytes], build: Callable[[dict[str, Any]], Built]) -> Built:
    """Return `build(content)`, with any fault of the file turned into one clear error."""
    try:
        with zipfile.ZipFile(path) as archive:
            return build(_content(path, archive))
    except NotelensError:
        raise
    except OSError as error:
        raise NotelensError(
            f"{path}: {error.strerror or error}. Give a file written by `notelens train`."
        ) from error
    except _DAMAGE as error:
        raise NotelensError(
            f"{path} is not a notelens model, or is cut short or damaged. Copy it again, or train it again."
        ) from error


def _content(path: object, archive: zipfile.ZipFile) -> dict[str, Any]:
    size = sum(member.file_size for member in archive.infolist())
    if size > MOST_BYTES or archive.getinfo(_INDEX).file_size > MOST_JSON_BYTES:
        raise NotelensError(f"{path} unpacks to more than a model may hold (8 GB, with 1 GB of JSON).")
    content = json.loads(archive.read(_INDEX))
    if content["format"] != FORMAT:
        raise ValueError("another format")
    if content["version"] > VERSION:
        raise NotelensError(
            f"{path} has format version {content['version']}, from a newer notelens; "
            f"this one reads up to version {VERSION}. Upgrade notelens."
        )
    unread = set(archive.namelist())

    def resolve(value: Any) -> Any:
        if isinstance(value, list):
            return [each if isinstance(each, str) else resolve(each) for each in value]
        if not isinstance(value, dict):
            return value
        if not isinstance(value.get("$array"), list) or len(value) > 1:
            return {key: resolve(each) for key, each in value.items()}
        number, kind, shape = value["$array"]
        unread.remove(member := f"arrays/{number}")
        return np.frombuffer(archive.read(member), np.dtype(kind)).reshape(shape).copy()

    return resolve(content)
