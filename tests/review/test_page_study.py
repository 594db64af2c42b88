"""A long, shared study in the real page: changing texts, a growing codebook, memos, two coders, and lists."""

import pytest

import notelens
from notelens.core.codebook import Code
from notelens.stats.coders import merge_coders

expect = pytest.importorskip("playwright.sync_api").expect
TEXTS = "#sentences .text"


def test_an_unpunctuated_letter_is_split_and_joined_with_its_labels(serve, visit, save):
    text = "😀 dear sam thank you for the jam i miss you"
    review = serve(save([{"doc": "sam", "text": text}, {"text": "Ta.", "labels": ["thanks"]}]))
    tab = visit(review)
    tab.drag(tab.point_at(0, 12), tab.point_at(0, 20))
    tab.press("1", "Shift+S", "ArrowRight", "ArrowRight", "Space")
    tab.click("#splitter-words button:text-is('i')")
    tab.press("Enter")
    expect(tab.find(TEXTS)).to_have_text(["😀 dear sam", "thank you for the jam", "i miss you"])
    expect(tab.find("mark.own")).to_have_text("thank you")
    assert review.rows("labels")[:3] == [([],), (["thanks"],), ([],)]
    tab.press("Shift+J")
    expect(tab.find(TEXTS)).to_have_text(["😀 dear sam thank you for the jam", "i miss you"])
    expect(tab.find("mark.own")).to_have_text("thank you")
    tab.press("z", "z")
    expect(tab.find(TEXTS)).to_have_text([text])


def test_only_what_changed_in_the_input_is_asked_about(serve, visit, save):
    rows = [
        {"doc": name, "text": text} for name in "ab" for text in (f"Hello {name}.", f"I am sory, {name}.")
    ]
    rows += [{"doc": "c", "text": "Sorry.", "labels": ["guilt"]}]
    serve(save(rows)).code(0, [], ["guilt"])
    rows[1]["text"] = "I am sorry, a."
    review = serve(save([*rows[:2], rows[4]]))
    tab = visit(review)
    tab.click("nav >> text=Changed 2")
    tab.shows("a", 1)
    expect(tab.find(".remarks :is(del, ins)")).to_have_text(["sory,", "sorry,"])
    tab.press("Enter")
    tab.says("#absent", "no longer in your input")
    tab.click("#absent [data-command=remove]")
    tab.click("#confirm-yes")
    tab.says("#empty-title", "No change needs a look")
    assert review.rows("doc", "labels") == [("a", []), ("a", ["guilt"]), ("c", ["guilt"])]


def test_a_new_label_is_caught_up_on_without_losing_the_old_ones(serve, visit, save, letters):
    review = serve(save(letters(2, True)))
    tab = visit(review)
    tab.press("l")
    tab.type("pride")
    tab.press("Enter", "Enter")
    tab.click("nav >> text=Catch up 2")
    tab.says(".remarks", "Not yet checked for pride")
    tab.press("4", "Enter", "n", "Enter", "Shift+Enter")
    tab.says("#empty-title", "You have caught up")
    corpus = notelens.read(review.path)
    assert corpus.frame["labels"].to_list() == [["pride"], ["thanks"], ["love"], [], ["love"], ["worry"]]
    assert corpus.judged_matrix(["pride"]).all()


def test_labels_are_nested_given_keys_merged_and_removed(serve, visit, study):
    review = serve(study)
    tab = visit(review)

    def edit(name):
        tab.press("l")
        tab.type(name)
        tab.press("F2")

    edit("worry")
    tab.page.select_option("[name=parent]", "love")
    tab.page.select_option("[name=shortcut]", "W")
    tab.click("#editor .primary")
    expect(tab.find("#labels bdi")).to_have_text(["love", "worry", "thanks"])
    tab.press("Shift+W")
    assert review.rows("labels")[0] == (["worry"],)
    assert Code("worry", parent="love") in notelens.read(review.path).codebook

    edit("worry")
    tab.click("#editor-merge")
    tab.page.select_option("[name=into]", "thanks")
    tab.click("#merger .primary")
    expect(tab.find(".chip bdi")).to_have_text(["thanks"])

    edit("thanks")
    tab.page.click("#editor-remove")
    tab.says("#confirm", "41 sentences will lose it")
    tab.click("#confirm-yes")
    expect(tab.find("#labels bdi")).to_have_text(["love"])
    assert notelens.read(review.path).label_names() == ["love"]


def test_a_later_codebook_is_on_the_keys(serve, visit, save, letters, tmp_path):
    study, codebook = save(letters(1, False)), tmp_path / "codebook.csv"
    serve(study)
    codebook.write_text("label,definition\nmoney,Debts.\nfaith,Belief.\n", encoding="utf-8")
    expect(visit(serve(study, codebook)).find("#labels button")).to_have_text(["1money–", "2faith–"])


def test_memos_are_written_found_and_exported(serve, visit, study):
    review = serve(study)
    tab = visit(review)
    tab.press("ArrowDown", "Shift+M")
    tab.type("<b>Ironic?")
    tab.press("Control+Enter")
    tab.click("[data-command=more]")
    tab.click("[data-command=documentMemo]")
    tab.type("Second page missing")
    tab.press("Control+Enter")
    expect(tab.find(".memo")).to_have_text(["ann: Second page missing", "ann: <b>Ironic?"])
    assert review.ask("search", status="memo")["sentences"] == 2
    for suffix in (".xlsx", ".csv", ".jsonl"):
        frame = notelens.read(review.ask("export", suffix=suffix)["path"]).frame
        assert frame.select("memo", "document_memo").rows()[:2] == [
            (None, "Second page missing"),
            ("<b>Ironic?", None),
        ]


def test_a_second_coder_codes_blind_and_the_two_settle(serve, visit, study):
    review = serve(study)
    review.code(0, ["worry"], ["thanks"], ["love", "thanks"])
    tab = visit(review)
    tab.page.goto(review.url + "workspace/study.html")
    tab.page.goto(review.url + "#queue=double")
    expect(tab.find("[name=known]")).not_to_be_checked()
    tab.begin("ben")
    tab.says("nav [aria-current]", "Double-code 1")
    tab.shows("new0")
    assert tab.find(".chip").count() == 0
    tab.press("n", "2", "Enter", "1", "3", "Enter")
    tab.click("[data-command=team]")
    expect(tab.find("#team-rows tr")).to_have_text(["ben1", "ann1"])
    tab.says("#agreement tbody tr", "All labels")
    before = tab.find("#agreement").inner_text()
    tab.click("#team [data-close]")

    tab.click("nav >> text=Settle 1")
    tab.click(".votes >> text=ann: worry")
    tab.shows("new0", 2)
    tab.press("2", "x", "Enter")
    tab.says("#empty-title", "Nothing to settle")
    merged = merge_coders(notelens.read(review.path)).frame["labels"].to_list()[:3]
    assert [sorted(each) for each in merged] == [["worry"], ["thanks"], ["love", "thanks"]]
    tab.click("[data-command=team]")
    expect(tab.find("#agreement")).to_have_text(before, use_inner_text=True)


def test_all_of_a_labels_sentences_are_listed_and_recoded_there(serve, visit, save):
    rows = [
        {"doc": f"d{number // 2}", "text": f"Line {number}.", "labels": ["love"]} for number in range(420)
    ]
    review = serve(save([*rows, {"text": "Oh dear.", "labels": ["worry"]}]))
    tab = visit(review, place="#label=love")
    tab.says("#search-count", "420 sentences in 210 documents")
    first, second = tab.find("#search-list li").nth(0), tab.find("#search-list li").nth(1)
    first.locator(".drop").click()
    second.locator("select").select_option("worry")
    second.get_by_text("Add", exact=True).click()
    expect(second.locator(".chip bdi")).to_have_text(["love", "worry"])
    assert review.rows("labels")[:2] == [([],), (["love", "worry"],)]
    tab.click("#search-undo")
    expect(second.locator(".chip bdi")).to_have_text(["love"])
    second.locator(".drop").click()
    for shown in (200, 300, 400, 420):
        tab.find("#search-more").press("Enter")
        expect(tab.find("#search-list li")).to_have_count(shown)
    assert review.rows("labels")[:3] == [([],), ([],), (["love"],)]


def test_search_ignores_accents_and_marks_every_match(serve, visit, save):
    texts = ["😀 La Religión, y religio\u0301n.", "No.", "Eﬃe on RELIGION"]
    tab = visit(serve(save({"doc": "a", "text": text} for text in texts)))
    tab.press("/")
    tab.type("religion")
    tab.press("Enter")
    expect(tab.find("#search-list mark")).to_have_text(["Religión", "religio\u0301n", "RELIGION"])


def test_a_sentence_reached_by_a_link_counts_as_searched(serve, visit, study):
    review = serve(study)
    tab = visit(review, place="#document=2&sentence=7")
    tab.shows("new2", 1)
    tab.press("n")
    assert review.rows("labels", "queue")[7] == ([], "search")


def test_a_label_with_too_few_examples_says_how_many_more_it_needs(serve, visit, save, letters):
    tab = visit(serve(save([*letters(6, True), *letters(1, False, "new")])), learning=True)
    tab.says("#labels .figure", "too few")
    tab.click("[data-command=model]")
    tab.says("#model-rows tr", "too few: needs 6 more examples")
    tab.says("#model-outlook", "too little yet to measure")
