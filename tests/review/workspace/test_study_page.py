"""The start page and a study's own page, in headless Chromium."""

import re
from pathlib import Path

import psutil
import pytest

import notelens

expect = pytest.importorskip("playwright.sync_api").expect
ROOT = Path(__file__).parents[3]
AXE = ROOT / ".ci/node/node_modules/axe-core/axe.min.js"
MARKUP = '<img src=x onerror="window.ran=1">'
ZOOMED = {"width": 683, "height": 325}  # a laptop's 1366 by 650 at 200%
LONG = 120_000


def press(tab, name, role="button"):
    """Reach a control with Tab alone, and use it."""
    control = tab.get_by_role(role, name=name, exact=True).first
    expect(control).to_be_enabled(timeout=LONG)
    for _ in range(120):
        if control.evaluate("control => control === document.activeElement"):
            return tab.keyboard.press("Space" if role == "checkbox" else "Enter")
        tab.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name}")


def shows(tab, text):
    expect(tab.get_by_text(text).locator("visible=true").first).to_be_visible(timeout=LONG)


@pytest.fixture
def check(tab):
    """Wait for some text, and then hold the screen to axe-core, in both schemes, and to 200% zoom."""
    if not AXE.is_file():
        pytest.skip("needs: npm install --prefix .ci/node axe-core")

    def check(text):
        shows(tab, text)
        expect(tab.locator(".working")).to_have_count(0, timeout=LONG)
        assert not any(tab.locator(".problem").all_inner_texts())
        if not tab.evaluate("'axe' in window"):
            tab.evaluate(AXE.read_text(encoding="utf-8"))
        size = tab.viewport_size
        for scheme, rules in (("dark", "runOnly: ['color-contrast'],"), ("light", "")):
            tab.emulate_media(color_scheme=scheme)
            faults = tab.evaluate(f"axe.run({{{rules} resultTypes: ['violations']}})")["violations"]
            assert not [(each["id"], [node["html"][:120] for node in each["nodes"]]) for each in faults], text
        tab.set_viewport_size(ZOOMED)
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), text
        tab.set_viewport_size(size)

    return check


def test_the_tutorial_can_be_followed_by_keyboard_on_screens_that_pass_axe(tab, check, tmp_path):
    used = set()

    def use(name, role="button"):
        used.add(name)
        press(tab, name, role)

    check("Try it first")
    use("Try the practice study")
    check("Draw a random sample")
    use("Codebook", "link")
    check("The nearest 8 by words")
    use("See what it downloads")
    check("huggingface.co")
    use("Not now")
    expect(tab.get_by_role("button", name="See what it downloads")).to_be_focused()
    use("Explore", "link")
    tab.get_by_label("Words to look for").fill("tired of waiting")
    use("Find")
    use("More like this")
    check("More like")
    use("Overview", "link")
    use("Draw the sample")
    shows(tab, "200 documents to go")
    assert tab.evaluate("document.activeElement !== document.body")
    use("Code the sample", "link")
    expect(tab.locator("#welcome")).to_be_visible()
    tab.go_back()
    use("Let a stand-in code the rest")
    use("Let a stand-in be the second coder")
    check("Settle the disagreements")

    use("Findings", "link")
    check("600 documents, 200 in the coded sample")
    tab.locator(".mark[data-label=love]").first.click()
    check("Coded by people, and counted")
    use("Close")
    use("In whom", "link")
    use("sex", "checkbox")
    check("thankfulness: ")
    use("Regression", "link")
    use("sex", "checkbox")
    use("age", "checkbox")
    check("Odds ratios for sex, age")
    use("Agreement", "link")
    check("read by two or more")
    use("Take away", "link")
    check("To share")
    with tab.expect_download() as download:
        press(tab, "Report: Web page")
    report = Path(download.value.path()).read_text(encoding="utf-8")
    assert download.value.suggested_filename == "report.html" and "age: per year" in report

    practice = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8").partition("## Your own study")[0]
    assert set(re.findall(r"\*\*(.+?)\*\*", practice)) <= used | {"Web page", "Settle them"}


def test_files_are_corrected_by_pointing_and_their_words_stay_text(tab, check, start, tmp_path):
    (folder := tmp_path / "letters").mkdir()
    (folder / "ada.txt").write_text(f"The rent is paid. {MARKUP}", encoding="utf-8")
    (folder / "photo.jpg").write_bytes(b"")
    rows = "".join(
        f"d{n},The {n}th parcel came by the late post.,{'thanks' * (n % 3 == 0)},w{n % 4}\n"
        for n in range(12)
    )
    (tmp_path / "coded.csv").write_text("doc,text,labels,<b>ward</b>\n" + rows, encoding="utf-8")
    press(tab, "New study", "link")
    tab.set_input_files("#folder", folder)
    check("Left out 1 file")
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "coded.csv"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    tab.evaluate(drop, (tmp_path / "coded.csv").read_text(encoding="utf-8"))
    check("needs your answer first")
    expect(tab.get_by_role("button", name="Create the study")).to_be_disabled()
    tab.reload()
    tab.locator(".question button").first.click()
    tab.get_by_label("What the column <b>ward</b> holds").select_option("person")
    tab.get_by_text("Not right?").click()
    check("13 documents by 4 people")
    tab.get_by_label("Name of the study").fill("Ward letters")

    def answer_late(route):
        """As for a large study: the page sees the emptied draft before it hears that the study is made."""
        response = route.fetch()
        expect(tab.get_by_text("Together")).to_be_hidden(timeout=LONG)
        route.fulfill(response=response)

    tab.route("**/finish-draft", answer_late)
    press(tab, "Create the study")
    shows(tab, "Where the study stands")
    assert notelens.read(start.studies / "Ward letters.review").frame["person"].drop_nulls().n_unique() == 4

    press(tab, "Codebook", "link")
    press(tab, "Add a label")
    tab.get_by_label("Name", exact=True).fill(MARKUP)
    tab.get_by_label("Definition").fill("Paying the rent")
    shows(tab, "The rent is paid.")
    press(tab, "Explore", "link")
    press(tab, "Codebook", "link")
    press(tab, "Add a label")
    expect(tab.get_by_label("Definition")).to_have_value("Paying the rent")
    press(tab, "Save")
    check("2 labels")
    assert notelens.read(start.studies / "Ward letters.review").codebook[-1].definition == "Paying the rent"
    assert not tab.evaluate("window.ran") and not tab.locator("main :is(img, b)").count()
    tab.keyboard.press("Escape")
    expect(tab.get_by_text("The rent is paid.")).to_be_hidden()
    press(tab, "Carry on")
    press(tab, "Remove")
    check("No sentence has this label")


def test_work_outlives_its_tab_holds_up_no_save_and_can_be_cancelled(tab, start):
    study = start.new_study({"a.txt": "The kettle came."})
    study.ask("starter-labels")
    study.work("finding", view="shares", question={})
    paused = [each for each in psutil.Process().children() if "notelens.study.worker" in each.cmdline()]
    for worker in paused:  # so that the next piece of work takes as long as the test needs
        worker.suspend()
    try:
        tab.goto(f"{study.url}workspace/study.html#take-away")
        press(tab, "Report: Web page")
        expect(tab.get_by_role("button", name="Cancel: Report")).to_be_enabled()
        other = tab.context.new_page()
        tab.close()
        decision = {"sentence": 0, "labels": ["love"]}
        study.ask("decide", coder="ann", document=0, version=0, decisions=[decision])
        other.goto(start.root)
        press(other, "Cancel: Report")
        expect(other.locator(".tray")).to_have_count(0)
        assert sum(not worker.is_running() for worker in paused) == 1
    finally:
        for worker in filter(psutil.Process.is_running, paused):
            worker.resume()
    assert study.ask("jobs")[-1]["state"] == "cancelled" and study.ask("overview")["counts"]["coded"] == 1
