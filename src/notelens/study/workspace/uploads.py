"""The files that a person drops on the page, copied into a private folder and sorted into inputs.

The page sends bytes and never a path, so nothing is read but what she chose.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from notelens.core.errors import NotelensError
from notelens.formats import archives
from notelens.formats.registry import DOCUMENTS, READERS

SUFFIXES = (*DOCUMENTS, *READERS)
# The readers' limits for an archive, since a dropped folder is one in all but name.
MOST_FILES, MOST_BYTES = archives.MAX_MEMBERS, archives.MAX_UNPACKED
TOO_MUCH = (
    f"The page takes up to {MOST_FILES:,} files and {MOST_BYTES >> 30} GB at a time. Add them in parts."
)
LOOSE = "documents"  # the folder for documents that were dropped one by one


@dataclass(frozen=True)
class Piece:
    """`size` bytes of the file `name` ("folder/letter.txt"), from `offset` on."""

    name: str
    offset: int
    size: int


class Drop:
    """The files of one drop. They become inputs only when all have arrived."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.size = 0
        self._inputs: dict[Path, None] = {}
        self._sizes: dict[Path, int] = {}

    def receive(self, pieces: Sequence[Piece], content: bytes) -> None:
        """Write `content`, which is the pieces one after another."""
        if any(piece.size < 0 for piece in pieces) or sum(piece.size for piece in pieces) != len(content):
            raise NotelensError("A file changed while it was being copied. Add it again.")
        self.size += len(content)
        if self.size > MOST_BYTES or len(self._sizes) + sum(not each.offset for each in pieces) > MOST_FILES:
            raise NotelensError(TOO_MUCH)
        start = 0
        for piece in pieces:
            self._write(piece, memoryview(content)[start : start + piece.size])
            start += piece.size

    def inputs(self) -> list[Path]:
        """One for each folder of documents, and one for every other file."""
        return list(self._inputs)

    def _write(self, piece: Piece, content: memoryview) -> None:
        whole, path = self._place(piece.name)
        if piece.offset != self._sizes.get(path, 0):
            raise NotelensError(f"Two of these files are named {path.name}. Add them one at a time.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab" if piece.offset else "xb") as file:
                file.write(content)
        except OSError as error:
            raise NotelensError(
                f"{path.name} could not be copied: {error.strerror}. Check its name and the free space."
            ) from error
        self._sizes[path] = piece.offset + piece.size
        self._inputs[whole] = None

    def _place(self, name: str) -> tuple[Path, Path]:
        """The input that a file belongs to, and the file's own path."""
        parts = PurePosixPath(name).parts
        if not name.lower().endswith(SUFFIXES):
            raise NotelensError(f"That kind of file can't be read. Save it as one of: {', '.join(SUFFIXES)}.")
        if "\0" in name or any(map(archives.escapes, parts)):
            raise NotelensError("A file's name points outside its folder. Rename it and add it again.")
        if not name.lower().endswith(DOCUMENTS):
            # Apart from the documents, since a folder's reader would leave a case sheet out.
            path = self.folder.joinpath("tables", *parts)
            return path, path
        parts = parts if len(parts) > 1 else (LOOSE, *parts)
        return self.folder / "texts" / parts[0], self.folder.joinpath("texts", *parts)
