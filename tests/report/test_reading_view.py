from itertools import combinations

import numpy as np
import pytest

import notelens
from notelens import Corpus
from notelens.core.codebook import Code
from notelens.report import reading_view
from notelens.report.palette import COLOURS, colours


def test_overlapping_regions_mark_exactly_their_words(visit, tmp_path):
    regions = [{"start": 2, "end": 9, "label": "a"}, {"start": 6, "end": 15, "label": "b"}]
    corpus = Corpus.from_texts(
        ["😀 one two three", "Whole."], predicted=[["a", "b"], ["b"]], regions=[regions, []]
    )
    reading_view.write(corpus, tmp_path / "view.html")
    page = visit(tmp_path / "view.html")
    assert "".join(page.locator("mark.l0").all_text_contents()) == "one two"
    assert "".join(page.locator("mark.l1").all_text_contents()) == "two threeWhole."


def test_filters_reach_documents_not_yet_shown_and_text_stays_text(visit, tmp_path, markup):
    rare = (3, 700)
    corpus = Corpus.from_texts(
        [f"{markup} {number}" for number in range(800)],
        doc=[f"{markup}{number}" for number in range(800)],
        predicted=[[markup] if number in rare else ["plain"] for number in range(800)],
    )
    reading_view.write(corpus, tmp_path / "view.html")
    page = visit(tmp_path / "view.html")
    assert page.locator("article").count() == 100
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.wait_for_selector("article:nth-child(200)")
    page.get_by_label(markup).check()
    assert page.locator("article mark").all_text_contents() == [f"{markup} {number}" for number in rare]
    assert page.get_by_role("status").text_content() == "2 of 800 documents."


HIGHLIGHTED = "name => [...CSS.highlights.get(name)].map(String)"


def test_the_search_finds_words_in_documents_not_yet_shown(visit, tmp_path):
    texts = [f"An ordinary day, number {number}." for number in range(1000)]
    texts[950] = "I can’t face the CAFÉ\n door & its bell."
    regions = [[]] * 950 + [[{"start": 13, "end": 19, "label": "door"}]] + [[]] * 49
    corpus = Corpus.from_texts(texts, predicted=[["door"]] * 1000, regions=regions)
    reading_view.write(corpus, tmp_path / "view.html")
    page = visit(tmp_path / "view.html")
    status = page.get_by_role("status")
    assert status.text_content() == "1,000 documents. The first 100 are shown."

    page.keyboard.press("Control+f")
    page.keyboard.type("can't face the cafe door &")
    assert status.text_content().startswith("1 of 1,000 documents.")
    assert page.evaluate(HIGHLIGHTED, "found") == ["can’t face the CAFÉ\n door &"]
    for sought, matches in [("door", 1), ("mark", 0), ("amp", 0), ("number 99", 11), ("(.*", 0)]:
        page.get_by_role("searchbox").fill(sought)
        assert page.locator("article").count() == matches, sought


def test_enter_steps_through_every_match(visit, tmp_path):
    reading_view.write(Corpus.from_texts([f"Tea {number}" for number in range(150)]), tmp_path / "view.html")
    page = visit(tmp_path / "view.html")
    page.get_by_role("searchbox").fill("tea")
    for _ in range(120):
        page.keyboard.press("Enter")
    line, top = page.evaluate(
        "[...CSS.highlights.get('current')].flatMap(r => [r.startContainer.data, r.getBoundingClientRect().top])"
    )
    assert line == "Tea 119" and 100 < top < page.viewport_size["height"]


def test_a_label_gives_its_score_and_its_reason(visit, planted, tmp_path):
    model = notelens.train(planted(40))
    text = "The garden kettle, I adore it."
    labelled = model.label(Corpus(Corpus.from_texts([text]).frame, (Code("love", "Fondness."),)))
    reading_view.write(labelled, tmp_path / "view.html", model=model)
    page = visit(tmp_path / "view.html")
    column = model.labels.index("love")
    score, threshold = model.scores([text])[0, column], model.thresholds[column]
    page.get_by_role("button", name=f"love {score:.2f}").click()
    why = page.get_by_role("note").text_content()
    assert all(part in why for part in (f"is {score:.2f}", f"above {threshold:.2f}", "adore", "Fondness."))
    assert f"recipe “{model.recipe}”" in page.locator("header").text_content()


@pytest.mark.parametrize("width", [640, 1280])
def test_page_down_skips_no_line(visit, tmp_path, width):
    labels = [[f"a label with a long name, number {number % 30}"] for number in range(90)]
    reading_view.write(Corpus.from_texts(["A line."] * 90, predicted=labels), tmp_path / "view.html")
    page = visit(tmp_path / "view.html")
    page.set_viewport_size({"width": width, "height": 300})
    page.evaluate("scrollTo(0, 2000); ended = new Promise(r => setTimeout(() => onscrollend = r, 100)); 0")
    page.wait_for_function("() => window.onscrollend")
    page.keyboard.press("PageDown")
    first_seen = page.evaluate("ended.then(() => scrollY + bar.getBoundingClientRect().bottom)")
    assert 2150 < first_seen <= 2000 + 300


def test_a_narrative_keeps_its_paragraphs(visit, tmp_path):
    reading_view.write(Corpus.from_texts(["First part.\n\nSecond part."]), tmp_path / "view.html")
    assert "First part.\n\nSecond part." in visit(tmp_path / "view.html").locator("article").inner_text()
    (tmp_path / "letter.txt").write_text("It rained. We stayed in.\n\nThen it cleared.", encoding="utf-8")
    reading_view.write(notelens.read(tmp_path / "letter.txt"), tmp_path / "view.html")
    assert visit(tmp_path / "view.html").locator("p.opens").all_text_contents() == ["Then it cleared."]


def test_two_coders_rows_are_one_line_with_their_names(visit, tmp_path):
    corpus = Corpus.from_texts(
        ["Thank you.", "It rained."] * 2,
        doc=["a"] * 4,
        labels=[["thanks"], ["weather"], ["thanks"], []],
        coder=["Ann", "Ann", "bo@example.org", "bo@example.org"],
    )
    reading_view.write(corpus, tmp_path / "view.html")
    lines = visit(tmp_path / "view.html").locator("article p").all()
    assert [line.locator(".tag").all_text_contents() for line in lines] == [
        ["Ann: thanks", "(address 2): thanks"],
        ["Ann: weather", "(address 2): no label"],
    ]


def test_a_parent_stands_over_its_children_and_finds_them(visit, tmp_path):
    frame = Corpus.from_texts(["One.", "Two.", "Three."], labels=[["anger"], ["debt"], ["shame"]]).frame
    codebook = (Code("feeling"), Code("anger", parent="feeling"), Code("shame", parent="feeling"))
    reading_view.write(Corpus(frame, codebook), tmp_path / "view.html")
    page = visit(tmp_path / "view.html")
    assert page.locator("#filters bdi").all_text_contents() == ["debt", "feeling", "anger", "shame"]
    page.get_by_label("feeling").check()
    assert page.locator("article mark").all_text_contents() == ["One.", "Three."]


def test_printing_holds_every_document(visit, printed, tmp_path):
    texts = [f"Entry {number} tells of an ordinary day at home, much like the last." for number in range(130)]
    corpus = Corpus.from_texts(texts, predicted=[["a"]] * 130)
    reading_view.write(corpus, tmp_path / "view.html")
    text = " ".join(printed(visit(tmp_path / "view.html")))
    assert [entry for entry in corpus.texts if entry not in text] == []


def test_no_colour_repeats_and_the_first_seven_survive_colour_blindness():
    styles = colours(range(40)).values()
    assert len({style.colour for style in styles}) == len({style.tint for style in styles}) == 40
    assert least_distance(COLOURS) > 0.1 > least_distance(["#ff7f0e", "#2ca02c"])  # a usual orange and green


def least_distance(palette):
    """Between any two colours, under a linear simulation of protanopia and of deuteranopia."""
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in palette]) / 255) ** 2.2
    distances = []
    for red, blue in ((0.1124, 0.004), (0.2928, -0.0223)):
        matrix = np.array([[red, 1 - red, 0], [red, 1 - red, 0], [blue, -blue, 1]])
        seen = np.clip(linear @ matrix.T, 0, 1) ** (1 / 2.2)
        distances += [np.linalg.norm(one - other) for one, other in combinations(seen, 2)]
    return min(distances)


def test_memos_are_shown_once_and_as_text(tmp_path):
    memos = {"memo": ["<b>Of a room?", None], "document_memo": ["Torn page."] * 2}
    notelens.write(
        notelens.Corpus.from_texts(["One.", "Two."], doc=["a", "a"], **memos), tmp_path / "view.html"
    )
    html = (tmp_path / "view.html").read_text("utf-8")
    assert html.count("Memo: &lt;b&gt;Of a room?") == html.count("Memo: Torn page.") == 1
