"""From the paths that a user gives to the sources to read."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from notelens.core.errors import NotelensError
from notelens.core.files import PathLike
from notelens.core.progress import log
from notelens.formats.input import Input
from notelens.formats.options import ReadOptions
from notelens.formats.registry import CONCEPTS, DOCUMENTS, READERS


def find_inputs(inputs: Sequence[PathLike], options: ReadOptions, streaming: bool = False) -> list[Input]:
    """A source for each file, but one for a folder of documents or a run of single documents.

    Paths are plain strings on the way, since `Path` would cost more than reading a short document does.
    """
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    if not inputs:
        raise NotelensError("There is nothing to read. Name at least one file or folder.")
    sources: list[Input] = []
    loose = None
    seen = set()
    for given in map(Path, inputs):
        is_folder = given.is_dir()
        folder = given if is_folder else given.parent
        names, concepts = _in_folder(given) if is_folder else _alone(given)
        holder = loose if sources and sources[-1] is loose and not is_folder else None
        shown, whole = os.path.join(folder, ""), os.path.join(folder.resolve(), "")  # noqa: PTH118
        for name in names:
            if whole + name in seen:
                log.warning("%s is named twice, and is read once.", shown + name)
            elif not name.lower().endswith(DOCUMENTS):
                sources.append(Input(folder / name, options, streaming))
            else:
                if holder is None:
                    sources.append(holder := Input(given, options, streaming))
                    loose = None if is_folder else holder
                stem = name.rpartition(".")[0]
                choices = (stem, name, f"{folder.name}/{name}", f"{stem} ({len(holder.documents)})")
                free = next((each for each in choices if each not in holder.documents), whole + name)
                holder.documents[free] = shown + name
                for key, ending in CONCEPTS.items():
                    if beside := concepts.get((stem + ending).lower()):
                        holder.concepts[free, key] = shown + beside
            seen.add(whole + name)
    if not sources:
        raise NotelensError(f"{inputs[0]} holds only labels. Name its text file, or the folder.")
    return sources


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
