"""The documented loop: label to a workbook, correct it in a spreadsheet, and read it beside the coding."""

import openpyxl
import pytest

import notelens
from notelens.stats.coders import independent, merge_coders


@pytest.mark.parametrize("coder", [None, "Ann"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_changed_cell_replaces_the_earlier_label_and_is_not_overwritten(cli, tmp_path, coder, order):
    texts = ["I cried all night.", "It won't get better.", "The post came."]
    corpus = notelens.Corpus.from_texts(
        texts, doc=["d"] * 3, labels=[["sorrow"], ["sorrow"], []], coder=coder and [coder] * 3
    )
    notelens.write(corpus, coded := tmp_path / "coded.xlsx")
    check = tmp_path / "check.xlsx"
    assert cli("label", coded, "-o", check).code == 0
    book = openpyxl.load_workbook(check)
    header = [cell.value for cell in book.active[1]]
    book.active.cell(3, header.index("labels to check") + 1).value = "hopelessness"
    book.active.cell(3, header.index("text") + 1).value = "It won’t get  better."
    book.save(check)
    both = notelens.read(*[coded, check][::order])
    assert merge_coders(both).frame["labels"].to_list() == [["sorrow"], ["hopelessness"], []]
    assert independent(both).is_read.sum() == 3
    assert "people's coding" in cli("label", coded, "-o", check).err
