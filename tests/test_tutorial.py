import re
import runpy
import shlex
import sys
from pathlib import Path

import notelens
from notelens.findings import prevalence
from notelens.study.workspace import practice

ROOT = Path(__file__).parents[1]


def test_the_tutorial_runs_as_written_and_its_table_is_right(cli, tmp_path, monkeypatch, offline):
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(block, names)
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "python":
                monkeypatch.setattr(sys, "argv", arguments)
                runpy.run_path(str(ROOT / arguments[0]), run_name="__main__")
            else:
                ran = cli(*arguments)
                assert ran.code == 0, ran.err

    study, answers = notelens.read("study.xlsx"), practice.answers()
    labels = [answers[text] for text in study.texts]
    truth = prevalence(notelens.Corpus.from_texts(study.texts, doc=study.frame["doc"], labels=labels))
    assert abs(names["love"]["estimate"] - truth["labels"]["love"]["estimate"]) < 0.06
    assert f"All,600,250,love,{100 * names['love']['estimate']:.1f} (" in Path("table.csv").read_text(
        "utf-8-sig"
    )
    assert all(
        Path(name).stat().st_size for name in ("report.html", "reading.html", "check.xlsx", "odds.png")
    )
