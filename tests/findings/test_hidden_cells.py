"""Play the reader: solve for the hidden cells from every number that an output shows."""

import json
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.optimize import LinearConstraint, milp

from notelens import Corpus
from notelens.core.codebook import Code
from notelens.findings import prevalence


def study(cells, **options):
    """`cells` are (columns, documents, how many have the label `x`)."""
    rows = [
        columns | {"labels": ["x"] * int(number < having)}
        for columns, size, having in cells
        for number in range(size)
    ]
    frame = pl.DataFrame(rows, schema_overrides={"labels": pl.List(pl.String)}, infer_schema_length=None)
    return Corpus(frame.with_columns(text=pl.format("Row {}.", pl.int_range(pl.len()))), **options)


def shown_counts(result, cells, figure):
    """Each count that is shown, with the cells that it sums. The reader is taken to know what was pooled."""
    found = [([True] * len(cells), figure(result))]
    for table in result["tables"]:
        names = [" / ".join(columns[part] for part in table["by"].split("*")) for columns, _, _ in cells]
        for group, entry in table["groups"].items():
            inside = [
                name == group or (group == "(smaller groups)" and name not in table["groups"])
                for name in names
            ]
            found.append((inside, figure(entry)))
    return [(inside, count) for inside, count in found if count is not None]


def solve(shown, chosen, least=0, most=np.inf):
    """The least and the greatest whole number that the `chosen` cells can sum to."""
    sums = [LinearConstraint([inside], count, count) for inside, count in shown]
    ends = [
        milp(sign * np.array(chosen, float), constraints=sums, integrality=1, bounds=(least, most))
        for sign in (1, -1)
    ]
    return round(ends[0].fun), np.inf if ends[1].fun is None else round(-ends[1].fun)


def having(entry):
    return entry["labels"]["x"]["coded_only"]["count"]


def lacking(entry):
    return None if having(entry) is None else entry["labels"]["x"]["coded_only"]["of"] - having(entry)


@pytest.mark.parametrize("seed", range(12))
def test_nested_and_crossed_tables_leave_every_small_count_unknown(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([3, 8, 25, 60, 120], 12)
    places = [
        {"nation": f"n{region // 2}", "region": f"r{region}", "sex": sex}
        for region in range(6)
        for sex in "fm"
    ]
    cells = list(zip(places, sizes, random.binomial(sizes, random.choice([0.1, 0.3, 0.85])), strict=True))
    result = prevalence(study(cells), by=["region", "nation", "sex", *["nation*sex"] * (seed % 2)])
    counts = np.array([count for _, _, count in cells])
    for truth, figure in ((counts, having), (sizes - counts, lacking), (sizes, lambda entry: entry["total"])):
        shown = shown_counts(result, cells, figure)
        regions = np.repeat(np.eye(6, dtype=int), 2, axis=1)
        for chosen in (*np.eye(12, dtype=int), *regions):
            if 0 < chosen @ truth < 10:
                assert solve(shown, chosen)[1] >= 10
    assert sum(having(entry) is not None for table in result["tables"] for entry in table["groups"].values())


def test_a_nation_less_its_shown_regions_does_not_give_a_pooled_region_away():
    regions = [
        ("a", "north", 200, 60),
        ("tiny", "north", 3, 2),
        ("c", "south", 40, 20),
        ("d", "south", 200, 70),
    ]
    cells = [({"region": region, "nation": nation}, size, count) for region, nation, size, count in regions]
    result = prevalence(study(cells), by=["region", "nation"])
    assert "tiny" not in json.dumps(result) and having(result) == 152
    assert solve(shown_counts(result, cells, having), [0, 1, 0, 0])[1] >= 10
    assert solve(shown_counts(result, cells, lambda entry: entry["total"]), [0, 1, 0, 0])[1] >= 10


@pytest.mark.parametrize(
    "counts", [[1] * 11 + [0], [1] * 12 + [30], [9, 9, 40], [9, 8, 0, 25], [1, 1, 2, 7, 0]]
)
def test_hidden_cells_that_can_only_be_ones_or_nines_are_not_left_so(counts):
    cells = [({"site": f"s{number}"}, 70, count) for number, count in enumerate(counts)]
    shown = shown_counts(prevalence(study(cells), by="site"), cells, having)
    small = (np.array(counts) > 0) & (np.array(counts) < 10)
    for chosen in np.eye(len(counts))[small]:
        low, high = solve(shown, chosen, small * 1, np.where(small, 9, np.inf))
        assert high - low >= 2


def stratified(counts, sizes):
    cells = [
        ({"site": site, "sample_stratum": site, "sample_chance": 60 / size}, 60, count)
        for site, count, size in zip("ab", counts, sizes, strict=True)
    ]
    return study(cells)


@pytest.mark.parametrize(
    ("sizes", "is_shown"), [((1500, 120), False), ((600, 600), True), ((6001, 6000), True)]
)
def test_a_weighted_share_is_no_second_equation(sizes, is_shown):
    told = prevalence(stratified((7, 5), sizes), by="site")["labels"]["x"]
    assert (told["estimate"] is not None) == is_shown

    def fits(counts):
        cell = prevalence(stratified(counts, sizes), show_small=True)["labels"]["x"]
        pairs = [(told[key], cell[key]) for key in ("estimate", "low", "high")]
        pairs.append((told["coded_only"]["count"], sum(counts)))
        return all(
            ours is None or ours in (pytest.approx(theirs, abs=1e-12), round(theirs, 3))
            for ours, theirs in pairs
        )

    assert sum(map(fits, product((6, 7, 8), (4, 5, 6)))) > 1


@pytest.mark.parametrize("unit", ["documents", "sentences"])
def test_one_writers_many_documents_are_no_group_and_no_count(unit):
    others = [
        ({"site": site, "person": f"{site}{person}"}, 2, person % 2) for site in "abc" for person in range(40)
    ]
    result = prevalence(study([*others, ({"site": "hers", "person": "Ann"}, 24, 12)]), by="site", unit=unit)
    assert "hers" not in json.dumps(result) and len(result["groups"]) == 3

    quiet = [({"person": f"p{person}"}, 2, 0) for person in range(40)]
    alone = prevalence(study([*quiet, *(({"person": name}, 24, 24) for name in "ABC")]), unit=unit)
    assert alone["labels"]["x"]["hidden"] and having(alone) is None


def test_a_parent_less_its_shown_child_does_not_give_the_other_away():
    labels = [["common"]] * 40 + [["rare"]] * 4 + [[]] * 100
    codes = (Code("parent"), Code("common", parent="parent"), Code("rare", parent="parent"))
    cells = prevalence(Corpus(Corpus.from_texts(list(map(str, range(144))), labels=labels).frame, codes))[
        "labels"
    ]
    assert cells["rare"]["hidden"] and (cells["parent"]["hidden"] or cells["common"]["hidden"])


def test_a_label_that_holds_one_writers_words_is_not_named():
    corpus = Corpus.from_texts(list(map(str, range(60))), labels=[["ask Ida Voss"]] + [["x"], []] * 29 + [[]])
    assert (
        "Voss" not in json.dumps(prevalence(corpus))
        and "ask Ida Voss" in prevalence(corpus, show_small=True)["labels"]
    )


def test_more_combinations_than_can_be_protected_are_refused():
    row = np.arange(12_000)
    corpus = Corpus.from_texts(row.astype(str), labels=[["x"], []] * 6000, a=row % 120, b=row // 120)
    with pytest.raises(ValueError, match="12,000 combinations"):
        prevalence(corpus, by=["a", "b"])


@pytest.mark.parametrize(("both", "is_hidden"), [(0, False), (4, True), (15, False)])
def test_two_children_less_their_parent_do_not_give_a_small_overlap_away(both, is_hidden):
    labels = [["a"]] * 40 + [["b"]] * 30 + [["a", "b"]] * both + [[]] * 100
    frame = Corpus.from_texts(list(map(str, range(len(labels)))), labels=labels).frame
    cells = prevalence(Corpus(frame, (Code("a", parent="p"), Code("b", parent="p"))))["labels"]
    assert [cells[label]["hidden"] for label in "pab"] == [is_hidden, False, False]
