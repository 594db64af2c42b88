"""Score the sentence splitter on pySBD's English golden rules, and time it.

    python benchmarks/sentences.py english_golden_rules.py

The file is `benchmarks/english_golden_rules.py` of github.com/nipunsadvilkar/pySBD. It is parsed, not run.
"""

import ast
import sys
import timeit
from pathlib import Path

from notelens.text.codepoints import encode
from notelens.text.sentences import sentence_bounds, split

rules = ast.literal_eval(ast.parse(Path(sys.argv[1]).read_text("utf-8")).body[-1].value)
failed = [
    number
    for number, (text, sentences) in enumerate(rules, 1)
    if [text[start:end] for start, end in split(text)] != sentences
]
print(f"{len(rules) - len(failed)} of {len(rules)} rules pass. These fail: {failed}")
letters = [path.read_text("utf-8") for path in Path(__file__).parents[1].glob("examples/letters/*.txt")]
chars, starts = encode(letters * 5000)
seconds = min(timeit.repeat(lambda: sentence_bounds(chars, starts), number=1, repeat=5))
print(f"{len(chars) / seconds / 1e6:.0f} million characters a second, on the example letters")
