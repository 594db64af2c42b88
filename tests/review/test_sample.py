import json

import notelens


def code_the_sample(review):
    visited = []
    while (document := review.ask("next", queue="sample")["document"]) is not None:
        review.code(document, [], ["love"], [], queue="sample")
        visited.append(document)
    return visited


def test_a_drawn_sample_is_blind_from_every_queue_and_reaches_prevalence(
    serve, save, letters, model_file, cli
):
    review = serve(save(letters(40, False)), model=model_file)
    assert "no random sample" in review.ask("next", queue="sample")["title"]
    assert review.post("draw-sample", size=41).status_code == 400
    review.ask("draw-sample", size=20)
    assert review.post("draw-sample", size=21).status_code == 400
    review.retrain()
    sampled = {row // 3 for row, (chance,) in enumerate(review.rows("sample_chance")) if chance == 0.5}
    others = set(range(40)) - sampled
    assert len(sampled) == 20

    one = min(sampled)
    for queue in ("order", "sample", "search"):
        assert review.post("suggestions", document=one, queue=queue).status_code == 400
        assert review.post("why", document=one, sentence=3 * one, queue=queue).status_code == 400
    assert review.ask("suggestions", document=min(others))["sentences"][1]["suggested"]
    assert {hit["document"] for hit in review.ask("search", status="suggested")["hits"]} == others
    assert {review.ask("next", queue="order", after=after)["document"] for after in range(40)} == others
    assert review.ask("next", queue="informative", seen=list(others))["document"] in others

    review.code(one, [], [], [], queue="search")
    visited = code_the_sample(review)
    assert set(visited) == sampled - {one} and visited != sorted(visited)
    assert set(review.rows("queue", "sample_chance", "sample_unit")) == {
        ("sample", 0.5, "documents"),
        (None, None, None),
    }
    ran = cli("prevalence", review.path, "-m", model_file, "--json")
    assert ran.code == 0 and json.loads(ran.out), ran.err


def test_a_document_coded_with_suggestions_is_coded_afresh_once_sampled(serve, study):
    review = serve(study)
    review.code(0, ["worry"], [], [], queue="informative")
    review.ask("draw-sample", size=36)
    assert [row["labels"] for row in review.ask("document", document=0)["sentences"]] == [None] * 3
    assert sorted(code_the_sample(review)) == list(range(6))
    assert review.rows("labels", "queue")[0] == ([], "sample")


def test_the_sample_commands_file_joins_the_study(serve, save, letters, model_file, cli, tmp_path):
    study = save(row | {"site": row["doc"][-1] in "01"} for row in letters(20, False))
    drawn = tmp_path / "drawn.xlsx"
    assert cli("sample", study, "-n", 6, "--by", "site", "-o", drawn).code == 0
    columns = ("doc", "text", "sample_chance", "sample_stratum")
    expected = set(notelens.read(drawn).frame.select(columns).rows())

    together = serve(study, drawn, model=model_file)
    assert together.ask("resume")["queue"] == "sample"
    assert len(rows := together.rows(*columns)) == 60
    assert {row for row in rows if row[2]} == expected
    assert len(code_the_sample(serve(study, drawn, model=model_file))) == 6


def test_a_sample_can_be_given_to_a_review_under_way(serve, study, cli, tmp_path):
    review = serve(study)
    review.code(0, ["love"], [], [])
    for seed in (1, 2):
        assert (
            cli("sample", review.path, "-n", 30, "--seed", seed, "-o", tmp_path / f"{seed}.jsonl").code == 0
        )
    for _ in range(2):
        assert serve(review.path, tmp_path / "1.jsonl").ask("status")["progress"]["sampled"] == 30
    assert "another random sample" in cli("review", review.path, tmp_path / "2.jsonl").err


def test_a_draw_can_be_taken_back_only_until_some_of_it_is_coded(serve, study):
    review = serve(study)
    review.ask("draw-sample", size=1)
    review.ask("take-back-sample")
    assert review.progress("sampled") == 0
    review.ask("draw-sample", size=36)
    review.code(0, [], queue="sample")
    assert review.post("take-back-sample").status_code == 400 and review.progress("sampled") == 36
