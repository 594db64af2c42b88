import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

import notelens
from notelens import findings
from notelens.core.codebook import Code
from notelens.report import model_words, wording
from notelens.stats import verdicts

ROW = pl.int_range(pl.len())
DOC = ROW // 5
LONG = "thankfulness_for_the_practical_kindness_of_neighbours and of distant relatives"
MARKUP = '</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">&amp;'


@pytest.fixture(scope="module")
def study(planted):
    """Half of 400 documents are coded, and love is commoner in the south."""
    corpus = planted(400)
    love = pl.col("labels").list.contains("love").any().over("doc")
    named = pl.col("labels").list.eval(pl.element().replace({"worry": MARKUP, "thanks": LONG}))
    frame = corpus.frame.with_columns(
        text=pl.col("text") + " Zanzibar",
        labels=pl.when(DOC % 2 == 0).then(
            pl.when(ROW < 41).then(named.list.concat(pl.lit(["rare"]))).otherwise(named)
        ),
        site=pl.when(pl.when(love).then(3).otherwise(1) > DOC // 2 % 5)
        .then(pl.lit("south"))
        .otherwise(pl.lit("north")),
        age=20 + DOC * 7 % 51,
    )
    return corpus.with_frame(frame)


@pytest.fixture(scope="module")
def pilot(planted):
    return notelens.train(planted(30, seed=5), "standard", {"min_documents": 4})


@pytest.fixture(scope="module")
def written(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "r.html"
    options = {"by": ["site", "age:by10"], "on": "site + age", "figures": path.parent / "figures"}
    findings.report(study, path, title=MARKUP, seed=7, **options)
    return path


def rows_of(table):
    header, *rows = table.evaluate(
        "t => [...t.rows].map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def after(page, section):
    return page.locator(f"#{section} ~ .wide table").first


def test_a_report_has_the_figures_of_prevalence_and_regress_and_no_text(study, written, visit):
    assert "zanzibar" not in written.read_text(encoding="utf-8").lower()
    page = visit(written)
    assert page.title() == page.locator("h1").text_content() == MARKUP and page.locator("script").count() == 0
    analysis = findings.Analysis.of(study, seed=7)
    shown = {row["Label"]: row for row in rows_of(after(page, "prevalence"))}
    assert (
        shown[MARKUP]["Estimate, % (95% CI)"]
        == wording.with_interval(analysis.prevalence()["labels"][MARKUP])
        != "*"
    )
    assert (shown["rare"]["Estimate, % (95% CI)"], shown["rare"]["Coded count"]) == ("*", "*")
    assert shown["love"]["Verdict on the model"] == verdicts.USABLE != shown["rare"]["Verdict on the model"]
    assert page.locator("#prevalence ~ dl").first.locator("dt").all_text_contents() == list(
        verdicts.DEFINITIONS
    )

    term = analysis.regress("site + age")["labels"]["love"]["site[T.south]"]
    (clear,) = [row for row in rows_of(after(page, "regression")) if row["Clear"]]
    assert clear["Label"] == "love" and clear["Odds ratio (95% CI)"].startswith(
        f"{np.exp(term['estimate']):.2f}"
    )


def test_it_opens_with_its_findings_and_says_what_was_compared(written, visit):
    page = visit(written)
    assert page.locator("h2").first.text_content() == "Findings"
    commonest, site, age, odds, trust = page.locator("#summary + ul li").all_text_contents()
    assert "found most often" in commonest and "1 label are hidden" in commonest
    assert (
        "“love” is clearly more common in the group south" in site
        and "3 comparisons made, and 1 left out" in site
    )
    assert (
        age.startswith("By age: no difference is clear") and "The odds of “love” are clearly higher" in odds
    )
    assert "200 documents that people coded" in trust and "usable for 3 of 4 labels" in trust


def test_the_methods_are_in_words_with_their_references(written, visit):
    page = visit(written)
    methods = page.locator("#methods + p").text_content()
    references = page.locator("ol li").all_text_contents()
    assert "=" not in methods and methods.count("folds") == 1
    assert all(
        part in methods
        for part in ("“standard”, with its default settings", "seed 7", "adapted from Newcombe")
    )
    assert all(f"{number}" in methods for number in range(1, len(references) + 1))
    assert all(pages in " ".join(references) for pages in ("6(2):143-150", ":147-154", "24(2):193-201"))


def test_every_table_is_copied_as_it_looks(written, visit):
    page = visit(written)
    page.context.grant_permissions(["clipboard-read"])
    page.locator("summary").first.click()
    tables = page.locator("table:visible").all()
    assert len(tables) > 8
    for table in tables:
        table.evaluate("table => getSelection().selectAllChildren(table)")
        page.keyboard.press("Control+c")
        copied = page.evaluate("navigator.clipboard.readText()").strip("\r\n").splitlines()
        rows = rows_of(table)
        assert [line.rstrip("\t").split("\t") for line in copied] == [
            "\t".join(row).rstrip("\t").split("\t") for row in [rows[0], *(each.values() for each in rows)]
        ]
    page.keyboard.press("Control+a")
    assert "with the label, %" not in page.evaluate("String(getSelection())")


def test_at_640_pixels_each_figure_is_whole_and_no_word_is_broken(written, visit):
    page = visit(written)
    page.set_viewport_size({"width": 640, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") == 640
    pictures = page.get_by_role("img").all()
    assert len(pictures) >= 5 and all(590 < each.bounding_box()["width"] < 640 for each in pictures)
    assert all(each.bounding_box()["height"] < 900 for each in pictures)
    broken = page.evaluate("""() => [...document.querySelectorAll("th bdi")]
        .filter((name) => !name.textContent.includes("<")).flatMap((name) => [...name.childNodes])
        .filter((node) => node.data).flatMap((text) =>
        [...text.data.matchAll(/[a-z]+/gi)].filter((word) => {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }))""")
    overflowing = page.evaluate(
        "[...document.querySelectorAll('th, td')].filter(c => c.scrollWidth > c.clientWidth + 1).length"
    )
    assert (broken, overflowing) == ([], 0)


def test_it_prints_on_a4_with_each_figure_whole_on_a_sheet(written, visit, printed):
    page = visit(written)
    pictures = page.get_by_role("img").count()
    sheets = printed(page)
    assert sum(sheet.count("Lines are 95%") for sheet in sheets) == pictures
    assert all(
        any(axis in sheet for axis in ("label, %", "percentage points", "logarithmic"))
        for sheet in sheets
        if "Lines are 95%" in sheet
    )
    assert "Save this figure" not in " ".join(sheets) and "Methods" in " ".join(sheets[-2:])


def test_figures_are_saved_from_the_page_and_into_a_folder(written, visit):
    page = visit(written)
    links = page.locator("a[download]")
    saved = sorted(each.name for each in (written.parent / "figures").iterdir())
    assert sorted(link.get_attribute("download") for link in links.all()) == saved
    assert {"figure-1-prevalence.svg", "figure-2-prevalence-by-site.png"} < set(saved)
    with page.expect_download() as started:
        links.last.click()
    assert started.value.suggested_filename.endswith("odds-ratios.pdf")
    assert (
        started.value.path().read_bytes()
        == (written.parent / "figures" / started.value.suggested_filename).read_bytes()
    )


def test_with_a_pilot_the_accuracy_and_card_are_those_of_the_refitted_models(study, pilot, visit, tmp_path):
    findings.report(study, tmp_path / "r.html", pilot)
    page = visit(tmp_path / "r.html")
    # The pilot has never heard of this label.
    assert {row["Label"]: row["Verdict"] for row in rows_of(after(page, "accuracy"))}[LONG] == verdicts.USABLE
    card = page.locator("#model + dl").text_content()
    assert (
        "This study's coded rows" in card
        and "lent only its recipe" in card
        and "min documents set to 4" in card
    )


@pytest.mark.parametrize("how", ["-m", "-m --unseen", "predicted"])
def test_a_models_own_training_rows_are_scored_out_of_fold(planted, visit, tmp_path, how):
    corpus = planted(80)
    noise = np.random.default_rng(0).random(len(corpus)) < 0.3
    corpus = corpus.with_frame(
        corpus.frame.with_columns(labels=pl.Series([["noise"] * int(each) for each in noise]))
    )
    model = notelens.train(corpus, "nrc", {"c": 1e5, "min_documents": 1})
    assert f1_score(noise, model.predict(corpus)[:, 0]) > 0.9
    given = (model.label(corpus), None) if how == "predicted" else (corpus, model)
    findings.report(given[0], tmp_path / "r.html", given[1], unseen="unseen" in how)
    (row,) = rows_of(after(visit(tmp_path / "r.html"), "accuracy"))
    assert int(row["F1, % (95% CI)"].split()[0]) < 55 and row["Verdict"] == verdicts.NO_BETTER


def test_whole_documents_parents_and_pairs_that_nobody_judged(visit, tmp_path):
    kinds = [(["anger"], [])] * 30 + [(["anger", "debt"], [])] * 10 + [(["debt"], [])] * 20 + [([], [])] * 40
    labels, unknown = zip(*kinds, *[(["anger"], ["debt"])] * 20, strict=True)
    texts = [f"This is entry {number}. It has two sentences." for number in range(120)]
    frame = notelens.Corpus.from_texts(texts, labels=labels, unknown=unknown).frame
    corpus = notelens.Corpus(frame, (Code("feeling"), Code("anger", parent="feeling")))
    findings.report(corpus, tmp_path / "r.html", quotes=1, assume_random=True)
    page = visit(tmp_path / "r.html")
    shares = [(row["Label"], row["Estimate, % (95% CI)"][:4]) for row in rows_of(after(page, "prevalence"))]
    assert shares == [("debt", "30.0"), ("feeling", "50.0"), ("anger", "50.0")]
    assert {row["Label"]: row["debt"] for row in rows_of(after(page, "together"))} == {
        "debt": "",
        "anger": "25",
    }
    assert [each for each in page.locator("p, h2, li, th").all_text_contents() if "sentence" in each] == []


def test_quotes_appear_when_asked_for_as_text(planted, visit, tmp_path):
    corpus = planted(40)
    findings.report(
        corpus.with_frame(corpus.frame.with_columns(pl.col("text") + MARKUP)), tmp_path / "r.html", quotes=2
    )
    quotes = visit(tmp_path / "r.html").locator("blockquote bdi").all_text_contents()
    assert len(quotes) == 6 and all(quote.endswith(MARKUP) for quote in quotes)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("letters", (), "These are model counts"),
        ("coded.csv", ("--by", "kind", "--on", "kind"), "People coded all of them"),
    ],
)
def test_reports_without_a_sample_say_what_they_are(cli, examples, tmp_path, name, options, expected):
    assert cli("report", examples / name, "-o", tmp_path / "r.html", *options).code == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert expected in page and "prediction-powered" not in page.lower()


def test_settings_are_named_only_where_changed_and_never_show_where_a_file_lives(pilot):
    assert model_words.settings(pilot.card) == "its default settings, but with min documents set to 4"
    changed = {"a": "/home/ann/encoder", "b": r"C:\Users\ann\list.csv", "c": "http://ann:key@host:8080"}
    said = model_words.settings(pilot.card | {"settings": changed})
    assert said.endswith("a set to encoder; b set to list.csv; c set to a server")


def test_the_encoder_and_the_teacher_are_described_from_the_card():
    chosen = {
        "encoders": ["org/small@0123456789"],
        "definitions": 3,
        "teacher": "org/judge",
        "teacher_judgements": 1200,
    }
    said = " ".join(model_words.sources({"chosen": chosen, "settings": {}}))
    assert all(part in said for part in ("org/small (revision 0123456)", "definitions", "org/judge", "1,200"))
    assert model_words.sources({"chosen": {}, "settings": {}}) == []
