"""From the paths that a user gives to the inputs to read."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from notelens.core.corpus import is_frame
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.formats.input import Input
from notelens.formats.options import FIELDS, ReadOptions
from notelens.formats.registry import CONCEPTS, DOCUMENTS, READERS


def find_inputs(inputs: Sequence[Any], options: ReadOptions, streaming: bool = False) -> list[Input]:
    """An input for each file or frame, but one for a folder of documents or a run of single documents.

    Paths are plain strings on the way, since `Path` would cost more than reading a short document does.
    """
    if isinstance(inputs, str | os.PathLike) or is_frame(inputs):
        inputs = [inputs]
    if not inputs:
        raise NotelensError("There is nothing to read. Name at least one file or folder.")
    found: list[Input] = []
    loose: Input | None = None
    seen = set()
    for number, named in enumerate(inputs, 1):
        if is_frame(named):
            found.append(Input(Path(f"frame {number}" if len(inputs) > 1 else "the frame"), frame=named))
            continue
        if not isinstance(named, str | os.PathLike):
            raise NotelensError(
                f"An input is a path, or a pandas or Polars frame, not a {type(named).__name__}."
            )
        given = Path(named)
        is_folder = given.is_dir()
        folder = given if is_folder else given.parent
        names, concepts = _in_folder(given) if is_folder else _alone(given)
        holder = (
            loose
            if loose
            and found[-1] is loose
            and not is_folder
            and options.own(given) == options.own(loose.path)
            else None
        )
        shown, whole = os.path.join(folder, ""), os.path.join(folder.resolve(), "")  # noqa: PTH118
        for name in names:
            if whole + name in seen:
                log.warning("%s is named twice, and is read once.", shown + name)
            elif not name.lower().endswith(DOCUMENTS):
                found.append(Input(folder / name))
            else:
                if holder is None:
                    found.append(holder := Input(given))
                    loose = None if is_folder else holder
                stem = name.rpartition(".")[0]
                choices = (stem, name, f"{folder.name}/{name}", f"{stem} ({len(holder.documents)})")
                free = next((each for each in choices if each not in holder.documents), whole + name)
                holder.documents[free] = shown + name
                for key, ending in CONCEPTS.items():
                    if beside := concepts.get((stem + ending).lower()):
                        holder.concepts[free, key] = shown + beside
            seen.add(whole + name)
    if not found:
        raise NotelensError(f"{inputs[0]} holds only labels. Name its text file, or the folder.")
    for infile in found:
        own = options.own(infile.path)
        infile.options, infile.streaming = ReadOptions(**options.given() | own), streaming
        infile.shared = frozenset(FIELDS) - own.keys() if len(found) > 1 else frozenset()
    return found


def _alone(given: Path) -> tuple[list[str], dict[str, str]]:
    """The file's name, and any i2b2 label files beside it, by their names in lower case."""
    if not given.exists():
        raise NotelensError(f"{given} does not exist. Check the name and the folder.")
    if given.suffix.lower() not in (*DOCUMENTS, *READERS):
        known = ", ".join((*READERS, *DOCUMENTS))
        raise NotelensError(f"{given}: this kind of file can't be read. Save it as one of: {known}.")
    if given.name.lower().endswith(CONCEPTS["labels"]):  # read with its text, so that `*.txt` works
        _check_text_is_beside(given.parent, given.name)
        return [], {}
    beside = [given.stem + ending for ending in CONCEPTS.values()]
    return [given.name], {name.lower(): name for name in beside if given.with_name(name).is_file()}


def _in_folder(folder: Path) -> tuple[list[str], dict[str, str]]:
    names = list(files_in(folder))
    concepts = {name.lower(): name for name in names if name.lower().endswith(CONCEPTS["labels"])}
    for name in concepts.values():
        _check_text_is_beside(folder, name)
    names = [name for name in names if name.lower() not in concepts]
    # Beside documents, a table is more likely an index or an earlier result than more of the corpus.
    chosen = [name for name in names if name.lower().endswith(DOCUMENTS)]
    # A PDF beside a text or Word file of the same name is the scan that was transcribed.
    typed = {name.rpartition(".")[0].lower() for name in chosen if not name.lower().endswith(".pdf")}
    chosen = [
        name for name in chosen
        if not name.lower().endswith(".pdf") or (name[:-4].lower() not in typed and (folder / name).stat().st_size)
    ]  # fmt: skip
    chosen = chosen or [name for name in names if name.lower().endswith(tuple(READERS))]
    if not chosen:
        raise NotelensError(f"{folder} holds no file that can be read, such as .txt, .docx, .csv or .jsonl.")
    if skipped := set(names) - set(chosen):
        kinds = ", ".join(sorted({Path(name).suffix.lower() or "no extension" for name in skipped}))
        log.warning("%s: left out %s files (%s). To read one, name it.", folder, f"{len(skipped):,}", kinds)
    return chosen, concepts


def _check_text_is_beside(folder: Path, concepts: str) -> None:
    text = concepts[: -len(CONCEPTS["labels"])].removesuffix(".predicted") + concepts[-4:]
    if not (folder / text).is_file():
        raise NotelensError(
            f"{folder / concepts} holds labels for {text}, which is not beside it. Put it there."
        )


def files_in(folder: Path) -> Iterator[str]:
    """Every file at any depth, as `sub/name`, in one order on all systems. Not hidden files or Office's locks."""

    def refuse(error: OSError) -> None:
        raise NotelensError(f"{error.filename} could not be read: {error.strerror}. Check your permissions.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in sorted(names):
            if not name.startswith((".", "~$")) and name.lower() not in ("thumbs.db", "desktop.ini"):
                yield prefix + name
