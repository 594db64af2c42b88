"""A zero-shot entailment model as a teacher: does this text bear out that definition?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from notelens.encoders.cache import remembered
from notelens.encoders.catalogue import Kit, Part, Published
from notelens.encoders.meaning import plain
from notelens.encoders.running import in_lots, opened

# In word pieces. A definition's opening says what a label is, and each piece is paid for on every row.
_LONGEST_DEFINITION = 64
_MOST_WINDOWS = 3  # of a long text
# A model with a "neutral" class ranks texts best without it, and then leans to "yes" by about this many logits.
_LEAN = 3.5


@dataclass(frozen=True)
class Entailment:
    model: Published
    kit: Kit

    @property
    def name(self) -> str:
        return self.model.name

    def judge(self, texts: Sequence[str], definition: str) -> np.ndarray:
        """The log odds that each text bears the definition out; for a long text, in its likeliest part."""
        work = partial(_judge, self.model, self.kit, plain(definition))
        question = f"{self.model.revision} entails {plain(definition)}"
        found = remembered(question, list(map(plain, texts)), partial(in_lots, work, "Judging"))
        return np.frombuffer(b"".join(found), np.float32)


def _judge(model: Published, kit: Kit, definition: str, texts: list[str]) -> list[bytes]:
    from notelens.encoders.word_pieces import Pieces, each_by_length

    tokenizer, transformer = opened(Part(model, ()), kit)
    claim = tokenizer.split([definition])[0].windows[0]
    claim = np.append(claim[1:-1][:_LONGEST_DEFINITION], claim[-1])  # a pair has one opening marker
    classes = transformer.config["label2id"]
    against, lean = (
        (classes["contradiction"], _LEAN) if "contradiction" in classes else (classes["not_entailment"], 0)
    )

    def with_claim(row: Pieces) -> Pieces:
        windows = [np.concatenate([window, claim]) for window in row.windows[:_MOST_WINDOWS]]
        return Pieces(windows, np.zeros((sum(map(len, windows)), 2), np.int32))

    def read(group: list[Pieces]) -> list[bytes]:
        windows = [window for row in group for window in row.windows]
        logits = transformer.classify(windows).cpu().numpy()
        odds = logits[:, classes["entailment"]] - logits[:, against] - lean
        firsts = np.cumsum([0, *(len(row.windows) for row in group[:-1])])
        return [each.tobytes() for each in np.maximum.reduceat(odds, firsts).astype(np.float32)]

    return each_by_length(list(map(with_claim, tokenizer.split(texts))), read)
