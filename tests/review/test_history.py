"""Any run of changes by several coders can be undone and redone, and the running view keeps up with the file."""

import random
from contextlib import closing

import pytest

from notelens.study import reviewdb
from notelens.study.documents import Documents
from notelens.study.importing import open_store
from notelens.study.reviewrows import SENTENCE
from notelens.study.store import Decision
from notelens.study.study import Study


def any_change(editor, rows, chance):
    place = chance.randrange(len(rows))
    sentence, text = rows[SENTENCE][place], rows["text"][place]
    kind = chance.choice(["decide"] * 4 + ["memo", "split", "join"])
    if kind == "split" and " " in text:
        return editor.split(sentence, [text.index(" ")])
    if kind == "join" and place + 1 < len(rows):
        return editor.join(sentence)
    if kind == "memo":
        return editor.write_memo(chance.choice([sentence, None]), chance.choice(["", "Hm.", "Why?"]))
    return editor.decide([Decision(sentence, chance.choice([None, [], ["love"], ["love", "thanks"]]))])


@pytest.mark.parametrize("seed", range(2))
def test_undoing_retraces_every_state_and_redoing_returns(save, letters, tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "study.review"
    inputs = [save([*letters(1, False, "new"), *letters(1, True)])]
    with closing(open_store(path, inputs)) as store, closing(Study(store)) as study:
        states, actions = [list(study.corpus())], []
        words = " ".join(study.corpus().texts).split()
        for _ in range(25):
            document, coder = chance.randrange(2), chance.choice(["ann", "ben"])
            with study.editing(document, coder, "order", store.version(document, coder)) as editor:
                actions.append((any_change(editor, editor.documents.corpus(document).frame, chance), coder))
            states.append(list(study.corpus()))
            assert study.documents.seen_by(coder).equals(Documents(store).seen_by(coder))
            assert " ".join(study.documents.sentences["text"]).split() == words
            assert not study.documents.read.select(SENTENCE, "coder").is_duplicated().any()
        for action, before in zip(actions[::-1], states[-2::-1], strict=True):
            store.set_undone(*action, True)
            assert list(study.corpus()) == before
        for action in actions:
            store.set_undone(*action, False)
    assert list(reviewdb.read(path)) == states[-1]
