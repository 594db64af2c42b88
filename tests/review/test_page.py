"""The real page, in headless Chromium."""

import pytest

import notelens

expect = pytest.importorskip("playwright.sync_api").expect
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
LONG = 120_000  # milliseconds: the first training of a run compiles its kernels


def test_code_undo_reload_retrain_and_export(serve, visit, study):
    review = serve(study)
    tab = visit(review, coder=None, learning=True)
    expect(tab.find("#welcome")).to_contain_text("may speak of suicide")
    assert "garden" not in tab.page.content()
    tab.page.fill("[name=batch]", "2")
    tab.press("Enter")
    tab.wait_for_suggestions()
    assert review.rows("labels")[:3] == [(None,)] * 3

    tab.press("n", "w")
    expect(tab.find("#why-list section").first).to_contain_text("thank")
    assert "edges:" not in tab.find("#why").inner_text()
    tab.press("Escape", "Escape", "Enter", "x", "3", "Enter")
    expect(tab.find("#document-name")).to_have_text("new1")
    assert review.rows("labels", "coder", "queue")[:3] == [
        (each, "coder 1", "order") for each in ([], ["thanks"], ["worry"])
    ]

    tab.press("z")
    expect(tab.find("#document-name")).to_have_text("new0")
    assert review.rows("labels")[2] == ([],)
    tab.page.reload()
    expect(tab.find("[name=batch]")).to_have_value("2")
    tab.press("Enter")
    expect(tab.find("#document-name")).to_have_text("new1")
    tab.press("Control+z")
    assert review.rows("labels")[:3] == [([],), (["thanks"],), (None,)]

    tab.wait_for_suggestions()
    tab.press("Enter", "ArrowDown", "ArrowDown", "ArrowRight", "Shift+Enter")
    assert review.rows("labels")[2:9] == [(["love"],), *[(None,)] * 3, *[([],)] * 3]
    expect(tab.find("#rest")).to_contain_text("You have coded 2 documents")
    expect(tab.find("#document")).to_be_hidden()
    tab.press("Enter")
    expect(tab.find("#rest")).to_be_visible()
    tab.press("Escape")

    tab.page.click("text=Retrain now")
    expect(tab.find("#model-text")).to_contain_text("Learned from 96 coded sentences", timeout=LONG)
    tab.page.click("text=Held-out F1")
    expect(tab.find("#model-rows tr").first).to_contain_text("usable")
    tab.says("#model-outlook", "the last doubling")
    tab.click("#model [data-close]")

    tab.page.click("header >> text=Export")
    tab.page.click("#export .primary")
    expect(tab.find("#export-result")).to_contain_text("Saved as", timeout=LONG)
    exported = notelens.read(tab.find("#export-result").inner_text().removeprefix("Saved as "))
    assert exported.frame.select("text", "labels").rows() == review.rows("text", "labels")


def test_regions_follow_the_mouse_in_code_points(serve, visit, save):
    text = "😀😀 Thank you for the parcel today."
    review = serve(save([{"text": text}, {"text": "Coded.", "labels": ["thanks"]}]))
    tab = visit(review)

    def marked():
        spans = notelens.read(review.path).column("spans").to_list()[0]
        return [text[span["start"] : span["end"]] for span in spans or []]

    def drag_handle(side, unit):
        x, _ = tab.point_at(0, unit)
        box = tab.find(f".handle[data-side={side}]").bounding_box()
        below = box["y"] + box["height"] + 5
        tab.drag((box["x"], below), (x, below))

    tab.drag(tab.point_at(0, 7), tab.point_at(0, 13))
    tab.page.click("#labels button")
    tab.settle()
    assert marked() == ["Thank you"] and review.rows("labels")[0] == (["thanks"],)
    drag_handle("end", 26)
    assert marked() == ["Thank you for the parcel"]
    drag_handle("start", 33)
    assert marked() == []
    tab.press("z")
    expect(tab.find("mark.own")).to_have_text("Thank you for the parcel")
    tab.press("1")
    assert marked() == [] and review.rows("labels")[0] == ([],)


def test_markup_stays_text_and_labels_are_managed_from_the_keyboard(serve, visit, save):
    rows = [{"doc": MARKUP, "text": MARKUP, "<b>": "<i>x</i>"}, {"text": MARKUP, "labels": [MARKUP]}]
    review = serve(save(rows))
    tab = visit(review)
    tab.press("1", "l")
    tab.page.keyboard.type("<b>new")
    tab.press("Enter", "Enter")
    expect(tab.find("#labels bdi")).to_have_text([MARKUP, "<b>new"])
    tab.press("2", "l", "ArrowDown", "F2", "Control+a")
    tab.page.keyboard.type("<u>renamed")
    tab.press("Enter")
    expect(tab.find(".chip bdi")).to_have_text([MARKUP, "<u>renamed"])
    expect(tab.find(".text, #document-name")).to_have_text([MARKUP, MARKUP])
    tab.press("/", "Enter")
    expect(tab.find("#search-list .hit span")).to_have_text([MARKUP, MARKUP])
    tab.press("ArrowDown", "Enter")
    expect(tab.find("#document-name")).to_have_text("Document 2")
    assert (
        tab.page.evaluate("window.ran") is None
        and tab.find("body script, body img[src=x], u, i").count() == 0
    )
    assert review.rows("labels")[0] == ([MARKUP, "<u>renamed"],)


def test_neither_a_second_tab_nor_a_stopped_server_loses_a_change_silently(serve, visit, study):
    review = serve(study)
    first, second = visit(review), visit(review)
    first.press("1")
    second.press("2")
    expect(second.find("#notice")).to_contain_text("changed in another tab")
    expect(second.find(".chip.accepted bdi")).to_have_text(["love"])
    second.press("2")
    assert review.rows("labels")[0] == (["love", "thanks"],)

    review.server.stop()
    expect(first.find("#notice")).to_contain_text("has stopped")
    first.press("3")
    expect(first.find("#saved")).to_have_text("Not saved")


def test_the_sample_and_miscoded_queues(serve, visit, save, letters):
    rows = list(letters(60, True))
    rows[30]["labels"] = ["love"]
    review = serve(save([*rows, *letters(20, False, "new")]))
    tab = visit(review, learning=True)
    tab.page.click("nav >> text=Probably miscoded")
    expect(tab.find(".chip.doubted")).to_have_text("love (doubted)×", timeout=LONG)
    tab.settle()
    tab.press("1")
    assert review.rows("labels", "queue")[30] == ([], "miscoded")

    tab.page.click("nav >> text=Random sample")
    tab.click("#empty-draw")
    tab.page.fill("[name=size]", "40")
    tab.page.keyboard.press("Enter")
    tab.click("#confirm-yes")
    expect(tab.find("#queue-note")).to_contain_text("Suggestions are hidden")
    assert tab.find(".chip, mark").count() == 0
    tab.press("Enter", "Enter", "Enter")
    assert review.rows("labels", "queue", "sample_chance").count(([], "sample", 0.5)) == 3


def test_axe_finds_no_serious_fault(axe, serve, visit, study):
    review = serve(study)
    tab = visit(review, coder=None, learning=True)
    tab.page.evaluate(axe)
    faults = []

    def check(view):
        expect(tab.find(view)).to_be_visible()
        for each in tab.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]:
            if each["impact"] in ("serious", "critical"):
                faults.append((view, each["id"], [node["target"] for node in each["nodes"]]))

    check("#welcome")
    tab.begin()
    tab.wait_for_suggestions()
    tab.press("Enter", "3")
    for scheme in ("dark", "light"):
        tab.page.emulate_media(color_scheme=scheme)
        check("#document")
    for view, keys in {
        "#why": "w",
        "#finder": "l",
        "#editor": "l F2",
        "#search": "Shift+L",
        "#help": "?",
        "#memo": "Shift+M",
        "#splitter": "Shift+S",
    }.items():
        tab.press(*keys.split())
        check(view)
        tab.find(f"{view} [data-close]").last.press("Enter")
    for view in ("model", "export", "team", "sample", "more"):
        tab.find(f"[data-command={view}]:visible").press("Enter")
        check(f"#{view}")
        tab.find(f"#{view} [data-close]").last.press("Enter")
    tab.press("Escape")
    check("#rest")
    tab.press("Escape")
    tab.click("nav >> text=Random sample")
    check("#empty")
    for coder, labels in (("ben", ["love"]), ("cy", [])):
        review.code(1, labels, coder=coder)
    tab.click("nav >> text=Settle")
    check(".votes")
    assert not faults
