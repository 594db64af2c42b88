"""A reader tries to solve for the small counts, by integer programming over every number that a report shows."""

import base64
import re
from itertools import combinations, product

import numpy as np
import pypdfium2
import pytest
from lxml import html
from scipy.optimize import Bounds, LinearConstraint, milp

from notelens import Corpus, findings
from notelens.stats import patterns

SITES = ["east", "north", "west"]
# Each study maps a site and its documents' labels, one a letter, to how many such documents there are.
STUDIES = {
    "a, b and c split the study": {
        "north": {"a": 40, "ax": 15, "b": 30, "bx": 12, "c": 25, "cx": 3},
    },
    "the rest of x leaves room for one": {
        "north": {"": 50, "a": 40, "ax": 10, "b": 30, "bx": 10, "c": 25, "cx": 1},
    },
    "two hidden cells sum to two": {
        "north": {"a": 40, "ax": 15, "b": 30, "bx": 1, "c": 25, "cx": 1, "d": 20, "dx": 12},
    },
    "a label is the same as a site": {
        "east": {"a": 40, "ax": 12},
        "north": {"": 30, "x": 3},
        "west": {"": 30, "x": 25},
    },
    "a and c lie within b": {
        "north": {"": 50, "x": 1, "ab": 20, "abx": 14, "b": 30, "bc": 20, "bcx": 12},
    },
}


def study_of(sites):
    rows = [
        (site, list(labels))
        for site, kinds in sites.items()
        for labels, size in kinds.items()
        for _ in range(size)
    ]
    sites, labels = zip(*rows, strict=True)
    return Corpus.from_texts([f"Entry {number}." for number in range(len(rows))], labels=labels, site=sites)


def tables_of(path):
    page = html.parse(path)
    return [
        [[cell.text_content() for cell in row] for row in table.iter("tr")] for table in page.iter("table")
    ]


class Reader:
    """One unknown for each site and set of labels, and a constraint for each number on the page."""

    def __init__(self, path, corpus):
        self.labels = corpus.label_names()
        kinds = list(product(SITES, *[(False, True)] * len(self.labels)))
        self.has = {label: np.array([kind[at] for kind in kinds]) for at, label in enumerate(self.labels, 1)}
        self.has |= {site: np.array([kind[0] == site for kind in kinds]) for site in SITES}
        rows = zip(corpus.frame["site"], corpus.label_matrix(self.labels).tolist(), strict=True)
        self.truth = np.bincount([kinds.index((site, *flags)) for site, flags in rows], minlength=len(kinds))
        self.known = [LinearConstraint(self.has[site], *[self.has[site] @ self.truth] * 2) for site in SITES]
        for header, *rows in tables_of(path):
            for row in rows:
                self.read(dict(zip(header, row, strict=True)))

    def read(self, row):
        among = self.has.get(row.get("site"), np.ones(len(self.truth), bool))
        for column, text in row.items():
            if not (number := re.match(r"[\d.]+", text)):
                continue
            if column == "Coded count":
                self.known.append(LinearConstraint(self.has[row["Label"]] & among, *[int(number[0])] * 2))
            elif column.startswith("Estimate"):
                self.share(self.has[row["Label"]], among, number[0])
            elif column in self.labels:
                self.share(self.has[column], self.has[row["Label"]], number[0])
            elif column in SITES:
                self.share(self.has[row["Label"]], self.has[column], number[0])

    def share(self, having, among, text):
        half = 0.5 / 10 ** len(text.partition(".")[2])
        self.known += [
            LinearConstraint(100 * (having & among) - (float(text) - half) * among, 0, np.inf),
            LinearConstraint(100 * (having & among) - (float(text) + half) * among, -np.inf, 0),
        ]

    def solved(self):
        """The counts from 1 to 9 that the page fixes, even for a reader who is told that none of them is 0."""
        cells = {
            (one, other, *signs): (self.has[one] == signs[0]) & (self.has[other] == signs[1])
            for one, other in combinations(self.has, 2)
            for signs in product((True, False), repeat=2)
            if one in self.labels
        }
        small = {name: cell for name, cell in cells.items() if 0 < cell @ self.truth < 10}
        known = [*self.known, *(LinearConstraint(cell, 1, np.inf) for cell in small.values())]
        assert small

        def extreme(costs):
            return round(milp(costs, constraints=known, integrality=1, bounds=Bounds(0, np.inf)).fun)

        return [name for name, cell in small.items() if -extreme(-1.0 * cell) == extreme(1.0 * cell)]


def solved(corpus, path):
    findings.report(corpus, path, by="site")
    return Reader(path, corpus).solved()


@pytest.mark.parametrize("name", STUDIES)
def test_no_small_count_can_be_solved_for(name, tmp_path):
    assert solved(study_of(STUDIES[name]), tmp_path / "r.html") == []


@pytest.mark.parametrize("name", STUDIES)
def test_hiding_only_the_small_cells_would_give_them_away(name, tmp_path, monkeypatch):
    monkeypatch.setattr(patterns, "_adds_an_equation", lambda *_: False)
    monkeypatch.setattr(patterns, "_leaves_few", lambda *_: False)
    assert solved(study_of(STUDIES[name]), tmp_path / "r.html")


@pytest.mark.parametrize("seed", range(3))
def test_nor_in_random_studies_which_still_show_their_large_overlaps(seed, tmp_path):
    random = np.random.default_rng(seed)
    flags = random.random((330, 4)) < [0.5, 0.4, 0.15, 0.07]
    corpus = Corpus.from_texts(
        [f"Entry {number}." for number in range(330)],
        labels=[np.array(list("abcx"))[row].tolist() for row in flags],
        site=random.choice(SITES, 330).tolist(),
    )
    assert solved(corpus, tmp_path / "r.html") == []
    header, first, *_ = tables_of(tmp_path / "r.html")[-1]
    assert (first[0], first[header.index("b")]) == ("a", f"{100 * flags[flags[:, 0], 1].mean():.0f}")


def test_one_writers_many_documents_are_not_a_pattern(tmp_path):
    corpus = study_of({"north": {"ab": 24, "": 40, "a": 30, "b": 30, "ac": 15, "bc": 15, "c": 15}})
    people = ["one" if number < 24 else f"p{number}" for number in range(len(corpus))]
    findings.report(
        Corpus.from_texts(corpus.texts, labels=corpus.frame["labels"], person=people), tmp_path / "r.html"
    )
    header, first, *_ = tables_of(tmp_path / "r.html")[-1]
    assert [first[header.index(label)] for label in "bc"] == ["*", "22"]


def test_a_hidden_position_is_not_drawn_as_zero_and_cannot_be_had_by_subtraction(tmp_path):
    sizes = {"even": [20, 30, 40, 30, 20], "late": [3, 12, 20, 25, 30], "rare": [2, 0, 0, 1, 2]}
    labels = [
        [name for name, each in sizes.items() if doc < each[part]] for doc in range(100) for part in range(5)
    ]
    corpus = Corpus.from_texts(
        [f"Line {n}." for n in range(500)], labels=labels, doc=[str(n // 5) for n in range(500)]
    )
    findings.report(corpus, tmp_path / "r.html", unit="sentences")
    assert tables_of(tmp_path / "r.html")[-1][1:] == [
        ["even", "20.0", "30.0", "40.0", "30.0", "20.0"],
        ["late", "*", "*", "20.0", "25.0", "30.0"],
    ]
    even, late = html.parse(tmp_path / "r.html").xpath("(//table)[last()]/tbody/tr")
    assert [len(row.xpath("td[@style]")) for row in (even, late)] == [5, 0]


def test_scores_by_group_leave_out_the_labels_that_are_hidden_there(tmp_path):
    corpus = study_of({"north": {"": 40, "a": 20, "x": 3}, "west": {"": 40, "a": 20, "x": 30}})
    predicted = [[label for label in labels if label == "a"] for labels in corpus.frame["labels"].to_list()]
    corpus = Corpus.from_texts(
        corpus.texts, labels=corpus.frame["labels"], predicted=predicted, site=corpus.frame["site"]
    )
    findings.report(corpus, tmp_path / "r.html", by="site", unseen=True)
    header, *rows = next(table for table in tables_of(tmp_path / "r.html") if table[0][0] == "site")
    # With x, the north's recall would be 87%: 20 of 23.
    assert [row[header.index("Recall, %")] for row in rows] == ["100", "100"]


def test_an_adjusted_odds_ratio_does_not_stand_beside_the_hidden_cell_that_it_would_solve(tmp_path):
    corpus = study_of({"north": {"": 60, "a": 30, "x": 7}, "west": {"": 60, "a": 20, "x": 30}})
    corpus = corpus.with_frame(corpus.frame.with_columns(age=20 + np.arange(len(corpus)) * 7 % 51))
    findings.report(corpus, tmp_path / "r.html", by="site", on="site + age")
    _, *rows = next(table for table in tables_of(tmp_path / "r.html") if "Term" in table[0])
    assert [label for label, term, *_ in rows if term.startswith("site")] == ["a"]


def test_a_label_named_after_someone_reaches_neither_the_page_nor_its_figures(tmp_path):
    corpus = study_of({"north": {"": 40, "a": 30, "b": 30, "ab": 20}})
    labels = [["blames Ida Voss"], *corpus.frame["labels"].to_list()[1:]]
    findings.report(Corpus.from_texts(corpus.texts, labels=labels), tmp_path / "r.html", quotes=1)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    svg, pdf = (
        base64.b64decode(re.search(f'{kind};base64,([^"]*)', page)[1]) for kind in (r"svg\+xml", "pdf")
    )
    texts = [page, svg.decode(), pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_bounded()]
    assert all("with the label" in text and "Voss" not in text for text in texts)
