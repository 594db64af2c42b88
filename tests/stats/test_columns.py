from datetime import date

import pytest

from notelens import Corpus, NotelensError
from notelens.stats.columns import describing_columns, grouped_values


def groups(by, **columns):
    size = len(next(iter(columns.values())))
    names, rows = grouped_values(Corpus.from_texts(["x"] * size, **columns), by)
    return [names[row] for row in rows]


@pytest.mark.parametrize(
    ("by", "values", "expected"),
    [
        ("v:18,30", [17, 18, 29, 30, None], ["under 18", "18 to 29", "18 to 29", "30 or more", "(missing)"]),
        ("v:by10", ["9", " 10", "NA", "19"], ["0 to 9", "10 to 19", "(missing)", "10 to 19"]),
        ("v:by0.1", ["0,3", "0.39"], ["0.3 to under 0.4"] * 2),
        ("v:decade", [1999, 2000], ["1990 to 1999", "2000 to 2009"]),
        ("v:decade", ["1999-12-31", "2000-01-01T10:00"], ["1990s", "2000s"]),
        ("v:year", ["01/02/2019", "03.04.2020"], ["2019", "2020"]),
        ("v:quarter", [date(2019, 3, 31), date(2019, 4, 1)], ["2019 Q1", "2019 Q2"]),
        ("v:month", ["01/02/2019", "25/12/2019"], ["2019-02", "2019-12"]),
        ("v:month", ["01/02/2019", "12/25/2019"], ["2019-01", "2019-12"]),
        ("v", ["Male", "male ", "female"], ["Male", "Male", "female"]),
    ],
)
def test_bands_of_numbers_and_dates(by, values, expected):
    assert groups(by, v=values) == expected


def test_a_cross_may_hold_bands_and_a_columns_own_name_comes_first():
    assert groups("sex * age:40", sex=["f", "m"], age=[50, 20]) == ["f / 40 or more", "m / under 40"]
    assert groups("a*b: c", **{"a*b: c": ["x", "y"]}) == ["x", "y"]


@pytest.mark.parametrize(
    ("by", "values", "message"),
    [
        ("v:month", ["01/02/2019", "03/04/2019"], "the day or with the month"),
        ("v:by10", ["12", "about 40"], "1 of the values"),
        ("v:by0", [1, 2], "names no bands"),
        ("v:year", ["2019-01-01", "spring"], "Not every value"),
        ("w:by10", [1, 2], "Choose from: v"),
    ],
)
def test_bands_that_would_be_a_guess_are_refused(by, values, message):
    with pytest.raises(NotelensError, match=message):
        groups(by, v=values)


def test_columns_about_the_coding_do_not_describe_the_writer():
    corpus = Corpus.from_texts(
        ["x"], age=["31"], on=["2019-01-01"], sex=["f"], coder=["a"], sample_chance=[1]
    )
    assert describing_columns(corpus) == {"age": "number", "on": "date", "sex": "groups"}
