"""The abbreviations and other words that decide whether a sentence ends, in the main European languages.

No language is detected, so a word that is ordinary in one of them is left out, or counts only with a capital.
"""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from notelens.text.sentences.letters import CASED, LOWER, UPPER, is_letter, kind, rule

# A word's roles are bits.
LEADING = 1  # an abbreviation that something must follow
NAME = 2  # with a capital, part of a name; it ends a sentence only before an OPENER
SHORTENED = 4  # it ends a sentence before any capital
BEFORE_NUMBER = 8
STREET = 16  # or Saint
ENDING = 32  # of a web address or a file name
UNFINISHED = 64  # a line that ends in it goes on
OPENER = 128  # with a capital, it begins a sentence and is no name
GREETING = 256
WEEKDAY = 512
AFTER_ORDINAL, BEFORE_ORDINAL = 1024, 2048  # where a dot makes a number an ordinal: "am 3. Mai"
_WORDS = {
    LEADING: "mr mrs ms mx dr prof rev fr sgt capt lt col mt vs cf viz messrs revd lieut"
    " hr hrn frl bzw vgl ggf evtl inkl sog zzgl mme mmes mlle sra srta sres dña dra ud uds ej dott sig avv"
    " dhr mevr bijv exmo exma tzn tzw np ул тов проф",
    NAME: "wm thos jas chas geo jno robt benj saml edwd edw richd jos danl eliz margt alexr fredk matt"
    " gen gov sen maj cpl pvt pte adm hon esq bros ste sr sta sto ing mag",
    SHORTENED: "etc jr sr rd ave blvd apt inc ltd co dept approx al esp appt hrs lb lbs oz ft"
    " jan feb apr aug sep sept oct nov dec tues thurs esq inst ult prox yr yrs recd affec affect affte obt obedt"
    " servt wd shd wch govt regt hosp usw str okt dez geb gest mio mrd ecc enz blz avda itd itp др руб",
    BEFORE_NUMBER: "no nos fig figs vol p pp tel ext mar jun jul ch chap ca nr abs bd art pág págs núm pag kl стр",
    STREET: "st",
    ENDING: "com org net edu gov uk io txt pdf doc docx jpg png html",
    UNFINISHED: "the a an and or but of to my your our their with for from than because if"
    " und oder aber dass weil eine et mais une les avec pour que y pero una los las con por para della een het",
    OPENER: "i a an the this that these those there here he she it we they you his her its our their my your"
    " what when where who why how which whose nobody no none nothing everybody everyone everything someone"
    " somebody anyone all some most many both each every and but or so yet if as because although though however"
    " then now still also after before since while once in on at for with to from by of do does did don is are"
    " was were has have had can could would should please thank thanks well yes not never maybe perhaps"
    " sometimes today yesterday tomorrow let tell see take anyway"
    " ich du er sie es wir ihr das der die ein eine aber und dann je tu il elle nous vous ils elles ce mais"
    " yo ella pero io lui lei noi ik hij zij wij eu ele ela",
    GREETING: "dear dearest darling hi hello hey liebe lieber hallo cher chère querido querida hola caro cara"
    " ciao beste lieve",
    WEEKDAY: "monday tuesday wednesday thursday friday saturday sunday",
    AFTER_ORDINAL: "januar jänner februar märz april mai juni juli august september oktober november dezember"
    " marts mars maj desember jahrhundert geburtstag klasse",
    BEFORE_ORDINAL: "zum zur vom beim der den dem des das ins",
}
_LONGEST = 12  # letters; no listed word has more
_BASE, _KEY_BITS = 8209, 2**49 - 1  # a prime above every letter's code; its product with a key fits 63 bits
_SLOTS = 4093  # a prime, about eight times the number of words


def _table() -> tuple[np.ndarray, np.ndarray]:
    """A hash table of (key, roles). A key that finds its slot taken has the next free one."""
    keys, roles = np.zeros((2, 2 * _SLOTS), np.int64)
    for role, words in _WORDS.items():
        for word in {*words.split(), *normalize("NFD", words).split()}:
            key = 0
            for letter in word:
                key = (key * _BASE + ord(letter)) & _KEY_BITS
            slot = key % _SLOTS
            while keys[slot] not in (0, key):
                slot += 1
            keys[slot], roles[slot] = key, roles[slot] | role
    return keys, roles


_KEYS, _ROLES = _table()
_LOWER_CASE = np.strings.lower(np.arange(CASED, dtype=np.uint32).view("U1")).astype("U1").view(np.uint32)


class Word(NamedTuple):
    """A run of letters, which may be empty. One longer than any listed word is cut short."""

    start: int
    end: int
    roles: int
    is_capitalised: bool  # its first letter is a capital, and any second is not


@rule
def word_from(text: np.ndarray, start: int) -> Word:
    """The word that begins at `start`."""
    end, key = start, 0
    while end - start <= _LONGEST and is_letter(text, end):
        key = (key * _BASE + _LOWER_CASE[text[end]]) & _KEY_BITS
        end += 1
    slot = key % _SLOTS
    while _KEYS[slot] and _KEYS[slot] != key:
        slot += 1
    is_capitalised = kind(text, start) == UPPER and (end == start + 1 or kind(text, start + 1) == LOWER)
    return Word(start, end, _ROLES[slot], is_capitalised)


@rule
def word_before(text: np.ndarray, end: int) -> Word:
    """The word that ends at `end`."""
    start = end
    while end - start <= _LONGEST and is_letter(text, start - 1):
        start -= 1
    return word_from(text[: max(end, 0)], start)
