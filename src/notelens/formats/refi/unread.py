"""Which uncoded sentences of a project were read. REFI-QDA does not record it, so only their place can tell."""

from collections import Counter
from itertools import pairwise

from notelens.formats.input import Input
from notelens.formats.refi.project import UNNAMED_USER
from notelens.formats.refi.rows import Coded
from notelens.formats.tables.blanks import MEANINGS

# A coder may have stopped part-way where a source ends in more uncoded sentences than this, and in this many
# times the longest run that she left between or before her codes anywhere.
LONG_TAIL, TIMES_LONGEST_GAP = 50, 3


def settle_unread(every: list[Coded], infile: Input) -> None:
    """Set each document's `read_until` and `in_doubt`, by `--empty-labels` if it is given, and `infile.doubt`."""
    theirs = [coded for coded in every if not coded.own]
    _blank_sources(theirs, infile)
    if infile.options.empty_labels != "none":
        _unfinished_sources([coded for coded in theirs if not coded.is_labelled], infile)


def _blank_sources(every: list[Coded], infile: Input) -> None:
    """Sources without codes are in doubt if any lies among coded ones; else the coding has not reached them."""
    rule = infile.options.empty_labels
    coded = [number for number, each in enumerate(every) if each.marks]
    first, last = (coded[0], coded[-1]) if coded else (0, 0)
    # Where two people code most sources, one's silence on a source may be a disagreement.
    shared = Counter(user for each in every if len(each.marks) > 1 for user in each.marks)
    regulars = [user for user, count in shared.items() if 2 * count > len(coded)]
    blanks = [
        (number, each, user)
        for number, each in enumerate(every)
        for user in regulars or [UNNAMED_USER] * (not each.marks)
        if user not in each.marks and not each.unplaced
    ]
    doubtful = [
        each for number, each, _ in blanks if not each.is_labelled and (first < number < last or each.marks)
    ]
    for number, each, user in blanks:
        if rule == "none" or (rule == "until-last" and number < last):
            each.read_until[user] = len(each.units)
        elif doubtful and not rule and not each.is_labelled:
            each.read_until[user] = 0
            each.in_doubt.add(user)
    if doubtful and not rule:
        cause = "among the coded sources, some have no codes from a coder, and nothing says whether they were read."
        infile.doubt = infile.ask(cause, "empty_labels", MEANINGS, f"source {doubtful[0].document.name!r}")
    elif coded and rule != "until-last":
        infile.empty_documents(
            sum(len(each.units) for _, each, _ in blanks), "sources without a coder's codes"
        )


def _unfinished_sources(every: list[Coded], infile: Input) -> None:
    longest: dict[str, int] = {}
    lasts = []
    for coded in every:
        for user, marks in coded.marks.items():
            # A code on the whole source says nothing of how far its coder read.
            spanned = (any(each.is_span for each in marks.get(unit, ())) for unit in coded.units)
            if places := [at for at, has_span in enumerate(spanned) if has_span]:
                gaps = (after - before - 1 for before, after in pairwise([-1, *places]))
                longest[user] = max(longest.get(user, 0), *gaps)
                lasts.append((coded, user, places[-1] + 1))
    for coded, user, reached in lasts:
        if len(coded.units) - reached > max(LONG_TAIL, TIMES_LONGEST_GAP * longest[user]):
            coded.read_until[user] = reached
            place = f"source {coded.document.name!r}"
            cause = f"its coding stops at sentence {reached:,} of {len(coded.units):,}"
            if infile.options.empty_labels:
                infile.note(f"{place}: {cause}, and the rest counts as not read.")
            else:
                coded.in_doubt.add(user)
                choices = {
                    "unread": "the rest was not read, nor was any source without codes",
                    "none": "everything was read, sources without codes too",
                }
                cause += ", and nothing says whether the rest was read."
                infile.doubt = infile.ask(cause, "empty_labels", choices, place)
