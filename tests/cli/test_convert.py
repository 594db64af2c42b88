import json

from notelens.formats.reading import read


def test_convert_through_several_formats(cli, examples, tmp_path):
    source = examples / "coded.csv"
    for name in ("a.xlsx", "b.qdpx", "c.parquet", "d.jsonl"):
        assert cli("convert", source, "-o", tmp_path / name).code == 0
        source = tmp_path / name
    assert list(read([source])) == list(read([examples / "coded.csv"]))


def test_options_and_the_wide_layout(cli, tmp_path):
    (tmp_path / "in.csv").write_text("Zin,Thema\nHoi,a/b\nDag,\n", encoding="utf-8")
    options = [
        "--text-column",
        "zin",
        "--label-columns",
        "thema",
        "--label-separator",
        "/",
        "--empty-labels",
        "none",
    ]
    assert cli("convert", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--wide", *options).code == 0
    assert (tmp_path / "out.csv").read_text(
        encoding="utf-8-sig"
    ) == "text,label:a,label:b\nHoi,1,1\nDag,0,0\n"
    assert "only a table" in cli("convert", tmp_path / "out.csv", "-o", tmp_path / "out.jsonl", "--wide").err


def test_inspect_counts_and_warns(cli, tmp_path):
    path = tmp_path / "in.csv"
    path.write_text(
        "doc,text,labels\na,secret,Self blame\na,secret,self  blame\na,b,\nb,c,\n", encoding="utf-8"
    )
    summary = json.loads(cli("inspect", path, "--json").out)
    assert [summary[key] for key in ("rows", "documents", "read", "unread", "read_with_no_label")] == [
        4,
        2,
        3,
        1,
        1,
    ]
    assert list(summary["labels"].values()) == [{"rows": 2, "documents": 1}]
    ran = cli("inspect", path)
    for words in (
        "4 rows in 2 documents",
        "is read as",
        "Too rare",
        "row 2 repeats row 1",
    ):
        assert words in ran.out
    assert "secret" not in ran.out + ran.err
