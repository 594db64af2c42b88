"""Slips of the hand and failures of the server, in the real page. None may store wrong data, or mislead."""

import os
import signal
import time

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
UNREAD = (None,)


@pytest.fixture
def long_letter(save):
    rows = [{"doc": "long", "text": f"Line {number} of the letter."} for number in range(60)]
    return save([*rows, {"doc": "next", "text": "Another."}, {"text": "Fond.", "labels": ["love"]}])


def twice(tab, selector, gap):
    """Two clicks that are stamped `gap` milliseconds apart, however long the first takes to act."""
    box, began = tab.find(selector).first.bounding_box(), time.time()
    click = {
        "x": box["x"] + box["width"] / 2,
        "y": box["y"] + box["height"] / 2,
        "button": "left",
        "clickCount": 1,
    }
    mouse = tab.page.context.new_cdp_session(tab.page)
    for stamp in (began, began + gap / 1000):
        for half in ("mousePressed", "mouseReleased"):
            mouse.send("Input.dispatchMouseEvent", click | {"type": half, "timestamp": stamp})
        tab.settle()


def test_a_double_click_decides_once(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    twice(tab, "[data-command=finish]", 150)
    tab.shows("new1", 0)
    twice(tab, "#labels button", 200)
    twice(tab, "[data-command=accept]", 0)
    assert review.rows("labels")[:6] == [([],)] * 3 + [(["love"],), UNREAD, UNREAD]


def test_a_sentence_that_is_off_screen_is_shown_and_not_coded(serve, visit, long_letter):
    review = serve(long_letter)
    tab = visit(review)
    tab.find(".sentence").last.scroll_into_view_if_needed()
    tab.click("[data-command=nothing]")
    expect(tab.find(".sentence").first).to_be_in_viewport()
    assert review.rows("labels")[0] == UNREAD
    tab.click("[data-command=nothing]")
    assert review.rows("labels")[:2] == [([],), UNREAD]


def test_a_chips_cross_removes_its_label_whatever_is_selected(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    tab.press("1")
    tab.drag(tab.point_at(0, 4), tab.point_at(0, 9))
    tab.click(".chip .drop")
    assert review.rows("labels", "spans")[0] == ([], None)


def test_a_label_made_for_selected_words_is_put_on_them(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    tab.drag(tab.point_at(0, 4), tab.point_at(0, 9))
    tab.press("l")
    tab.type("place")
    tab.press("Enter", "Enter")
    expect(tab.find("mark.own")).to_have_text("garden")
    tab.settle()
    assert review.rows("labels", "spans")[0] == (["place"], [{"start": 4, "end": 10, "label": "place"}])


def test_a_sample_drawn_in_another_tab_makes_this_one_blind(serve, visit, study):
    review = serve(study)
    tab = visit(review, learning=True)
    tab.wait_for_suggestions()
    tab.page.route("**/api/status", lambda route: None)  # so that the save comes before the news
    tab.page.wait_for_timeout(1100)
    review.ask("draw-sample", size=36)
    tab.press("ArrowDown", "Enter")
    tab.says("#queue-note", "suggestions are hidden")
    assert tab.find(".chip").count() == 0 and review.rows("labels")[1] == UNREAD


def test_a_document_never_waits_for_a_slow_model_whose_late_suggestion_is_not_accepted_unseen(
    serve, visit, study
):
    review = serve(study)
    tab, asked = visit(review, coder=None), []
    tab.page.route("**/api/suggestions", lambda route: asked.append(route))
    with tab.page.expect_request("**/api/suggestions"):
        tab.begin()
    tab.shows("new0", 0)
    tab.page.evaluate("""() => {
        const enter = new KeyboardEvent("keydown", {key: "Enter", bubbles: true});
        const press = () => document.activeElement.dispatchEvent(enter);
        new MutationObserver(press).observe(document.querySelector(".chips"), {childList: true});
    }""")
    asked[0].fulfill(json={"sentences": [{"suggested": ["love"], "regions": []}] * 3, "problem": ""})
    expect(tab.find(".chip.suggested")).to_have_count(3)
    assert review.rows("labels")[0] == UNREAD


def test_an_open_document_learns_of_the_draw_by_itself(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    review.ask("draw-sample", size=36)
    tab.says("#notice", "“new0” has just been drawn")


def test_known_coders_are_chosen_and_never_assumed(serve, visit, save, letters):
    review = serve(save([*(row | {"coder": "Ann"} for row in letters(1, True)), *letters(2, False, "new")]))
    tab = visit(review, coder=None)
    expect(tab.find("#coders label")).to_have_text(["Ann"])
    tab.press("Enter")
    tab.says("#welcome .problem", "Choose your name")
    tab.begin("ann")
    tab.press("n", "ArrowLeft")
    expect(tab.find(".chip bdi")).to_have_text(["thanks", "love"])
    assert {coder for (coder,) in review.rows("coder")} == {"Ann", None}


def test_keeping_an_unsigned_label_changes_nothing_for_another_coder(serve, visit, save, letters):
    review = serve(save(letters(2, True)))
    review.server.study.learner.doubts = [(1, "thanks", True)]
    visit(review, place="#queue=miscoded").press("Enter")
    assert review.ask("resume")["undoable"] and review.rows("coder")[1] == (None,)
    expect(visit(review, "ben", place="#document=0").find(".sentence.read")).to_have_count(3)


def test_zoomed_in_the_sentence_and_any_warning_stay_in_view(serve, visit, long_letter):
    review = serve(long_letter)
    tab = visit(review)
    tab.page.set_viewport_size({"width": 683, "height": 325})
    is_uncovered = """text => {
        const box = text.getBoundingClientRect();
        return [box.top + 3, box.bottom - 3].every((y) => text.contains(document.elementFromPoint(box.left + 5, y)));
    }"""
    for step in range(12):
        if step == 11:
            review.code(0, ["love"])
        tab.press("Enter")
        assert tab.find("[aria-current] .text").evaluate(is_uncovered)
    expect(tab.find("#notice")).to_be_in_viewport(ratio=1)


def test_the_arrows_retrace_the_way_also_after_a_restart_or_a_search(serve, visit, study):
    review = serve(study)
    review.code(3, [], [], [])
    review.code(1, [], [], [])
    tab = visit(review)
    for key, name in zip("<<>>", ["new1", "new3", "new1", "new2"], strict=True):
        tab.press("ArrowLeft" if key == "<" else "ArrowRight")
        tab.shows(name)
    tab.press("/")
    tab.type("new5")
    tab.press("Enter", "Enter")
    tab.shows("new5")
    tab.press("ArrowLeft")
    tab.shows("new2")


def test_the_arrow_goes_on_round_a_queue(serve, visit, save, letters):
    review = serve(save(letters(3, False)))
    review.ask("draw-sample", size=3)
    tab, names = visit(review), []
    for _ in range(7):
        names.append(tab.find("#document-name").inner_text())
        tab.press("ArrowRight")
    assert len(set(names)) == 3 and names == (names[:3] * 3)[:7]


def test_a_restart_returns_to_where_she_stopped_and_undo_and_redo_show_their_sentence(
    serve, visit, long_letter
):
    review = serve(long_letter)
    review.change("decide", 0, decisions=[{"sentence": number, "labels": []} for number in range(1, 49)])
    review.change("decide", 0, decisions=[{"sentence": 49, "labels": ["love"]}])
    tab = visit(review)
    tab.shows("long", 50)
    tab.find(".sentence").first.scroll_into_view_if_needed()
    tab.press("z")
    tab.shows("long", 49)
    expect(tab.find("[aria-current].sentence")).to_be_in_viewport()
    assert review.rows("labels")[49] == UNREAD
    tab.press("Shift+Z")
    assert review.rows("labels")[49] == (["love"],)


def test_a_stopped_server_gives_no_tick_and_points_to_the_new_address(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    review.code(0, ["love"])
    tab.press("2")
    tab.says("#notice", "change to “new0” was not saved")
    review.server.stop()
    tab.says("#notice", "new address")
    tab.press("ArrowDown", "Enter", "Enter")
    expect(tab.find(".state")).to_have_text(["✓", "○", "○"])
    tab.shows("new0", 1)


@pytest.mark.skipif(os.name != "posix", reason="suspends a process")
def test_a_suspended_server_gives_no_tick_until_it_has_saved(launch, visit, study):
    review = launch(study)
    tab = visit(review, learning=True)
    review.process.send_signal(signal.SIGSTOP)
    tab.page.keyboard.press("n")
    tab.says("#notice", "not saved yet")
    tab.page.keyboard.press("n")
    expect(tab.find(".state")).to_have_text(["…", "○", "○"])
    review.process.send_signal(signal.SIGCONT)
    expect(tab.find(".state")).to_have_text(["✓", "○", "○"], timeout=30_000)
    expect(tab.find("#notice")).to_be_hidden()


def test_an_undo_that_another_tab_overtook_says_so_until_the_next_save(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    tab.press("1")
    review.code(0, ["worry"])
    tab.press("z")
    tab.says("#notice", "Could not undo your change to “new0”")
    assert "not saved" not in tab.find("main").inner_text()
    tab.press("2")
    expect(tab.find("#notice")).to_be_hidden()


def test_escape_hides_the_text_when_held_and_keeps_what_was_typed(serve, visit, study):
    tab = visit(serve(study))
    for _ in range(4):
        tab.page.keyboard.down("Escape")
        expect(tab.find(".text").first).to_be_hidden()
    tab.page.keyboard.up("Escape")
    tab.press("Escape", "l", "F2", "Tab")
    tab.type("Half a thought")
    tab.press("Escape")
    expect(tab.find("#editor")).to_be_hidden()
    expect(tab.find(".sentence .text").first).to_be_hidden()
    tab.press("Escape")
    expect(tab.find("[name=definition]")).to_have_value("Half a thought")
    expect(tab.find("[name=definition]")).to_be_focused()


def test_a_key_in_the_same_frame_as_the_end_of_a_pause_is_not_lost(serve, visit, study):
    tab = visit(serve(study))
    tab.press("Escape")
    tab.page.evaluate(
        """for (const key of ["Escape", "l", "F2"])
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }))"""
    )
    expect(tab.find("#editor [name=label]")).to_be_focused()


def test_the_focus_stays_on_a_button_that_is_used_or_redrawn(serve, visit, study):
    review = serve(study)
    tab = visit(review, learning=True)
    tab.wait_for_suggestions()
    tab.press("ArrowDown")
    for selector in ("#actions [data-command=reject]", "#labels [data-label=worry]"):
        tab.find(selector).focus()
        tab.press("Enter")
        expect(tab.find(selector)).to_be_focused()
    review.ask("add-label", code={"label": "pride"})
    tab.says(".remarks:visible:has(p)", "Not yet checked for pride")
    expect(tab.find("#labels [data-label=worry]")).to_be_focused()
    assert review.rows("labels")[1] == (["worry"],)


def test_with_nothing_to_check_or_learn_from_the_page_says_so(serve, visit, save, letters):
    review = serve(save(letters(4, False)))
    tab = visit(review)
    tab.click("header >> text=Export")
    tab.page.select_option("[name=format]", ".notelens")
    tab.click("#export .primary")
    tab.says("#export .problem", "Nothing has been coded")
    tab.click("#export [data-close]")
    review.ask("draw-sample", size=4)
    review.code(0, [], [], [], queue="sample")
    tab.click("nav >> text=Probably miscoded")
    tab.says("#empty-title", "Nothing was checked")


def test_leaving_a_document_half_read_gets_a_hint_and_backspace_is_harmless(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    tab.press("1", "Backspace", "ArrowRight")
    tab.says("#notice", "“new0” does not count as coded yet, with 2 sentences unread")
    tab.says("#coded-text", "1 begun")
    assert review.rows("labels")[0] == (["love"],)


def test_a_draw_is_confirmed_and_can_be_taken_back_or_extended(serve, visit, study):
    review = serve(study)
    tab = visit(review)

    def draw(size, answer):
        tab.find("aside [data-command=sample]").press("Enter")
        tab.page.fill("[name=size]", size)
        tab.page.keyboard.press("Enter")
        tab.says("#confirm", "too few for a useful interval")
        tab.find(f"#confirm button:text-is('{answer}')").press("Enter")
        tab.settle()

    draw("1", "Cancel")
    assert review.progress("sampled") == 0
    tab.click("#sample [data-close]")
    draw("1", "Draw")
    tab.find("aside [data-command=sample]").press("Enter")
    tab.click("#sample-back")
    tab.says("#empty-title", "no random sample")
    draw("2", "Draw")
    draw("5", "Draw")
    tab.says("#coded-text", "of 7 documents in the sample")


def test_the_break_interval_outlasts_a_restart(serve, visit, study):
    tab = visit(serve(study), coder=None)
    tab.page.fill("[name=batch]", "25")
    tab.begin()
    expect(visit(serve(study), coder=None).find("[name=batch]")).to_have_value("25")
