import io
import math
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imread

from notelens.core.errors import NotelensError
from notelens.report import figures
from notelens.report.figures import forest, style

LONG = "feeling a burden to the family and to friends who had looked after the writer for years"


def cell(share):
    figures = {"estimate": share, "low": share and share - 0.05, "high": share and share + 0.1}
    return {"hidden": share is None, **figures, "coded_only": figures}


def prevalence(shares, groups=()):
    """A result in which each later group's shares are ten points higher."""
    entries = [
        {
            "total": 200,
            "coded": 80,
            "labels": {name: cell(share and share + step / 10) for name, share in shares.items()},
        }
        for step in range(1 + len(groups))
    ]
    tables = [{"by": "site", "groups": dict(zip(groups, entries[1:], strict=True))}] if groups else []
    heading = {"unit": "documents", "method": "coded rows", "sample": "recorded", "recipe": "standard"}
    return heading | entries[0] | {"tables": tables}


def regression(ratios):
    def term(ratio):
        return {"odds_ratio": ratio, "odds_low": ratio / 2, "odds_high": ratio * 2, "clear": ratio > 2}

    labels = {label: {"age": term(ratio)} if ratio else {} for label, ratio in ratios.items()}
    terms = {"Intercept": "Intercept", "age": "age: per year"}
    return prevalence({}) | {"kind": "regress", "formula": "age", "terms": terms, "labels": labels}


def words(chart):
    return [
        each.text or "" for each in ElementTree.fromstring(figures.render(chart, "svg")).findall(".//{*}text")
    ]


def test_each_format_is_whole_with_labels_axis_and_key(tmp_path):
    chart = figures.chart_of(prevalence({"love": 0.3, "guilt": 0.1}, ["north", "south"]))
    for ending in figures.FORMATS:
        figures.save(chart, tmp_path / f"figure{ending.upper()}")
    (sheet,) = pypdfium2.PdfDocument(tmp_path / "figure.PDF")
    expected = [
        "love",
        "guilt",
        "site: north (n = 200)",
        "Documents with the label, %",
        "50.0 (45.0 to 60.0)",
    ]
    for text in (" ".join(words(chart)), sheet.get_textpage().get_text_bounded()):
        assert [part for part in [*expected, "standard"] if part not in text] == []
    assert imread(tmp_path / "figure.PNG", "png").shape[1] == 2008  # 170 mm at 300 dots an inch
    with pytest.raises(NotelensError, match=r"\.svg, \.png, \.pdf"):
        figures.save(chart, tmp_path / "figure.jpg")


def test_a_mark_is_drawn_where_the_axis_says_and_a_hidden_one_is_not_drawn():
    chart = figures.chart_of(prevalence({"love": 0.3, "rare": None, "guilt": 0.1}))
    picture = imread(io.BytesIO(figures.render(chart, "png")), "png")
    is_blue = picture[..., 2] - picture[..., 0] > 0.5
    height, width = is_blue.shape
    spans = {}
    for box in figures.boxes(chart):
        lane = np.flatnonzero(
            is_blue[int(box.top * height) : int((box.top + box.height) * height)].any(axis=0)
        )
        spans[box.label] = 40 * (lane[[0, -1]] / width - box.left) / box.width  # the axis runs from 0 to 40
    assert spans == {"love": pytest.approx([25, 40], abs=0.2), "guilt": pytest.approx([5, 20], abs=0.2)}
    assert "hidden" in words(chart) and "40" in words(chart)


@pytest.mark.parametrize("groups", [(), ("a", LONG, "c"), ("a", "b", "c", "d", LONG)])
def test_long_names_never_overlap_or_leave_the_figure_and_every_page_has_an_axis(groups):
    names = [LONG, "x" * 90, "snake_case_" * 6, *(f"{LONG[:50]} {number}" for number in range(24))]
    chart = figures.chart_of(prevalence(dict.fromkeys(names, 0.2), groups))
    with style.drawing(""):
        sheets = list(forest.sheets(chart, paged=True))
        for sheet in sheets:
            renderer = FigureCanvasAgg(sheet.figure).get_renderer()
            texts = [
                *sheet.figure.texts,
                *(each for axes in sheet.figure.axes for each in axes.get_xticklabels()),
            ]
            places = [text.get_window_extent(renderer).padded(-0.5) for text in texts if text.get_text()]
            assert all(sheet.figure.bbox.count_contains(place.corners()) == 4 for place in places)
            assert not any(one.overlaps(other) for one, other in combinations(places, 2))
            assert chart.axis in [text.get_text() for text in texts] and sheet.height <= 260 / 25.4 * 72
    assert len(pypdfium2.PdfDocument(figures.render(chart, "pdf"))) == len(sheets) > 1
    assert set(LONG.split()) <= set(" ".join(words(chart)).split())


def test_names_stay_text():
    names = ["$5 to $10", r"\frac{a}{", "<b>&amp;</b>", "bell\a", "_private", "Ødipus вина"]
    chart = figures.chart_of(prevalence(dict.fromkeys(names, 0.2), ["$a$", "_b"]))
    assert {*names} - {*words(chart)} == {"bell\a"} and "site: $a$ (n = 200)" in words(chart)
    assert "<b>" not in figures.embedded(chart, "figure").pictures[0]


def test_a_letter_comes_from_any_font_that_has_it_and_a_missing_one_is_told_without_quoting_it(
    caplog, recwarn
):
    # Matplotlib's STIX fonts have the circled letter, and its usual one has not. No font has the other.
    pdf = figures.render(figures.chart_of(prevalence({"ⓐ": 0.2})), "pdf")
    assert "ⓐ" in pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_bounded() and not caplog.records
    figures.render(figures.chart_of(prevalence({"\U0003134a": 0.2})), "png")
    assert [record.message[:12] for record in caplog.records] == ["No font here"] and not recwarn


def test_the_same_chart_gives_the_same_bytes_from_any_thread():
    chart = figures.chart_of(prevalence({"love": 0.3}))
    with ThreadPoolExecutor(3) as pool:
        files = list(pool.map(figures.render, [chart] * 6, ["svg", "png", "pdf"] * 2))
    assert files[:3] == files[3:]


def test_odds_ratios_are_drawn_on_a_ratio_scale_and_clear_ones_are_filled():
    chart = figures.chart_of(regression({"love": 4, "guilt": 0.5, "rare": None}))
    assert {"age: per year", "4.00 (2.00 to 8.00)", "not estimated", "0.5", "1", "2"} <= set(words(chart))
    assert [marks[0].series.is_hollow for marks in chart.panels[0].marks[:2]] == [False, True]
    with pytest.raises(NotelensError, match="No label could be fitted"):
        figures.chart_of(regression({"rare": None}))


def test_agreement_is_drawn_for_each_label_and_for_all():
    labels = {"love": {"kappa": 0.64, "intervals": {"kappa": [-0.1, 0.9]}}, "unused": {"kappa": None}}
    chart = figures.chart_of({"kind": "agreement", "labels": labels, "overall": {"kappa": 0.5}})
    assert {"0.64 (−0.10 to 0.90)", "undefined", "(all labels)", "0.50"} <= set(words(chart))
    assert [box.label for box in figures.boxes(chart)] == ["love"]


def test_children_are_drawn_under_their_parent():
    result = prevalence({"anger": 0.1, "debt": 0.2, "feeling": 0.3}) | {"parents": {"anger": "feeling"}}
    assert list(figures.chart_of(result).rows) == [("debt", 0), ("feeling", 0), ("anger", 1)]


@given(st.lists(st.integers(-10_000, 10_000).map(lambda number: number / 100), max_size=4), st.integers(3, 7))
def test_an_axis_spans_every_value_and_has_a_tick_where_there_is_no_effect(values, most):
    ratios = [math.exp(value / 10) for value in values]
    for scale, points, none in [(forest.linear_scale, values, 0), (forest.ratio_scale, ratios, 1)]:
        (least, greatest), ticks = scale(points, most)
        assert none in ticks and 2 <= len(ticks) <= most + 2
        assert all(least <= point <= greatest for point in [*points, *ticks])
