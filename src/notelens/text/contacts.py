"""Telephone numbers, e-mail and web addresses and long numbers, which a model must never hold.

The privacy floor does not stop them: a clinic's number, or a relative's, may be in many people's writing.
"""

import re

import polars as pl

from notelens.text.batch import Batch

# Without a scheme or a path, only these endings make an address. Others ("so sad.it hurts") are words.
_ENDINGS = "com|org|net|edu|gov|info|biz|io|uk|ca|au|nz|ie|fr|nl|ch|eu|ru|cn|jp|kr|br|mx|za|de"
_EDGE = r"""[^\s.,;:!?'")\]>]"""  # what may end an address: punctuation after it belongs to the sentence
_GAP = r"[\s()./\u2010-\u2015-]{0,3}+"  # between a telephone number's digits
# Each pattern starts only where a run of its characters does, so that the search is linear.
_EMAIL = r"(?<![\w.%+'-]) [\w.%+'-]++ @ [\w.-]* \w"
_ADDRESS = rf"(?<![a-z\d.-]) (?: [a-z\d.-]++ :// | www\. ) \S* {_EDGE}"
_DOMAIN = rf"""(?<![\w.-]) [\w.-]* \w \. (?: (?:{_ENDINGS}) (?![a-z\d]) | [a-z]{{2,6}} (?=/\w) )
    (?: [./:?\#] \S* (?<={_EDGE}) )?"""
_NUMBER = rf"(?<![a-z\d]) [+(]{{0,2}} [a-z]*+ (?: \d (?: {_GAP} \d ){{5,}}+ | \d{{5}} ) [a-z\d]*+ | \d{{5,}}+"
_CONTACT = re.compile("|".join((_EMAIL, _ADDRESS, _DOMAIN, _NUMBER)), re.VERBOSE | re.IGNORECASE)
# The rows worth searching. Five digits are a postcode; in groups it takes six, so that "12.50" and "10-12" stay.
_SUSPECT = r"[@.:]\S|(?:\d\D*){5}"


def without_contacts(batch: Batch) -> Batch:
    """The same rows with these cut out; `batch` itself where it has none."""
    texts = list(batch.texts)
    for row in pl.Series(texts, dtype=pl.String).str.contains(_SUSPECT).arg_true():
        texts[row] = cut_contacts(texts[row])
    return batch if texts == batch.texts else Batch(texts, batch.documents)


def cut_contacts(text: str) -> str:
    """The text's other words, a space where each was cut."""
    first, *others = _CONTACT.split(text)
    return " ".join(part.strip() for part in (first, *others) if part.strip()) if others else text
