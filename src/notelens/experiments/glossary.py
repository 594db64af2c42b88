"""What the experiments' words mean, for a reader who has neither paper at hand."""

import re

# The pattern that finds a term on the page, and its meaning.
_TERMS = {
    "NRC": (r"(?i)\bnrc", "Cherry, Mohammad and de Bruijn's system: a linear classifier for each label."),
    "Oslo": (r"(?i)\boslo", "Read, Velldal and Øvrelid's system: each label gets its own features and cost."),
    "standard": (r"\bstandard", "notelens's own recipe for when nothing is downloaded."),
    "semantic": (r"\bsemantic", "standard, with a pretrained encoder that reads for meaning."),
    "latent": (r"\blatent", "A model that also learns which words of a sentence carry each label."),
    "Precision": ("precision", "Of the labels that the system gave, the share that people gave too."),
    "Recall": ("recall", "Of the labels that people gave, the share that the system found."),
    "F1": ("F1", "One score that is high only when precision and recall both are: their harmonic mean."),
    "Macro-F1": ("acro-F1", "The mean of each label's own F1, so that a rare label counts as much as any."),
    "Gold, guessed, right": (r"\bguessed", "How often people gave the label, the system did, and both did."),
    "Template": ("template", "One kind of feature, such as word stems or pairs of words."),
    "base": (r"\bbase\b", "Counts of words and of pairs of words."),
    "+ sentence": (r"\+ sentence", "Adds the sentence's length, capitals, anonymised names and future tense."),
    "+ thesaurus": (r"\+ thesaurus", "Adds the categories of Roget's thesaurus and lists of near-synonyms."),
    "+ character": (r"\+ character", "Adds runs of four letters, which survive misspelling."),
    "+ document": (r"\+ document", "Adds the length and the use of capitals of the whole document."),
    "Class weights": ("class weights", "A label's few examples weigh as much in training as all other rows."),
    "C*": (r"C\*", "How closely the classifier may fit its training rows. It is chosen by cross-validation."),
    "j": (r"\bj\b", "The cost of a missed label over that of a spurious one. A larger j raises recall."),
    "λ": ("λ", "How strongly the latent model's weights are held small."),
    "from, to": (r"(F1|difference) from", "The ends of a 95% interval."),
    "p": (r"held-out p\b", "The chance of so large a difference if the two systems were equally good."),
}  # fmt: skip


def glossary(text: str) -> dict[str, str]:
    """The meaning of each term that the text uses."""
    return {term: meaning for term, (pattern, meaning) in _TERMS.items() if re.search(pattern, text)}
