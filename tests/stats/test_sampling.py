from collections import Counter

import numpy as np
import pytest

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.sampling import draw_sample

DOCS = np.repeat(np.arange(40), 3)
STUDY = Corpus.from_texts(
    [f"row {row}" for row in range(120)],
    doc=DOCS.tolist(),
    person=(DOCS // 2).tolist(),
    site=["north" if doc < 32 else "south" for doc in DOCS],
    predicted=[["a"]] * 120,
)


@pytest.mark.parametrize("options", [{}, {"by": "site"}, {"by": "site", "equal": True}, {"unit": "people"}])
def test_recorded_chances_are_the_real_ones(options):
    drawn, chance = Counter(), {}
    for seed in range(300):
        frame = draw_sample(STUDY, 10, seed=seed, **options).frame
        assert len(frame) == (60 if "unit" in options else 30)
        chance.update(frame.select("doc", "sample_chance").rows())
        drawn.update(set(frame["doc"]))
    assert len(drawn) == 40
    assert all(abs(drawn[doc] / 300 - chance[doc]) < 0.1 for doc in drawn)


def test_strata_are_proportional_or_equal():
    def documents(size, **options):
        return Counter(draw_sample(STUDY, size, by="site", **options).frame["sample_stratum"][::3])

    assert documents(20) == {"north": 16, "south": 4}
    assert documents(10, equal=True) == {"north": 5, "south": 5}
    assert documents(20, equal=True) == {"north": 12, "south": 8}


def test_a_sample_is_seeded_blind_shuffled_and_grows_with_its_size():
    small, large = (draw_sample(STUDY, size, seed=3).frame for size in (10, 20))
    assert small.equals(draw_sample(STUDY, 10, seed=3).frame)
    assert "predicted" not in small.columns and small["labels"].null_count() == 30
    assert not small["doc"].cast(int).is_sorted()
    assert set(small["doc"]) < set(large["doc"])


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [(41, {}, "from 1 to 40"), (3, {"by": "site"}, "at least 4"), (5, {"by": "town"}, "site")],
)
def test_impossible_samples_name_the_remedy(size, options, message):
    with pytest.raises(NotelensError, match=message):
        draw_sample(STUDY, size, **options)
