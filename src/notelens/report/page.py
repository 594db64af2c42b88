"""Render a template to one file that needs nothing else and can load nothing else."""

import hashlib
import json
import re
from base64 import b64encode
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from notelens import __version__
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, replacing
from notelens.report import palette, wording

ENDINGS = (".html", ".htm")
_LONG_WORD = r"\S{25}"  # about as wide as a table's first column on a narrow screen
_MEDIA = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "csv": "text/csv"}


@cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("notelens.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(palette=palette, wording=wording, version=__version__)
    templates.filters.update(json_data=_json_data, breakable=_breakable, as_address=_as_address)
    return templates


def _json_data(value: Any) -> Markup:
    """JSON that can't end its script element. Unlike `tojson`, it leaves markup and other scripts compact."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(re.sub(r"<(?=!|/?script)", r"\\u003c", text, flags=re.IGNORECASE))


def _breakable(name: str) -> Markup:
    """A name whose long joined_up_words may break between their parts, and so need not within one."""
    return Markup("<wbr>").join(re.split(r"(?<=[_/])(?=\w)", name) if re.search(_LONG_WORD, name) else [name])


def _as_address(content: bytes, name: str) -> str:
    """A file as the address of a link that saves it."""
    return f"data:{_MEDIA[name.rpartition('.')[2]]};base64,{b64encode(content).decode()}"


def make_folder(folder: Path) -> None:
    """Make the folder for a page's further files, unless it exists."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NotelensError(
            f"{folder} can't be made a folder: {error.strerror}. Choose another name."
        ) from error


def write(template: str, path: PathLike, content: dict[str, Any], script: str | None = None) -> None:
    """Fill a template with `content` and write it. `script` names the one script that the page may run."""
    policy, code = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'", ""
    if script:
        code = (files("notelens.report") / "templates" / script).read_text(encoding="utf-8")
        policy += f"; script-src 'sha256-{b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
    pieces = environment().get_template(template).generate(content, policy=policy, script=Markup(code))
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(pieces)
