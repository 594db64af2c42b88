import pytest

from notelens.text.language import is_mostly_foreign

FOREIGN = [
    "Querida hermana, no sé cómo darte las gracias por todo.",
    "Liebe Mutter, es tut mir so leid, was ich gesagt habe.",
    "Chère maman, merci pour tout ce que tu as fait pour moi.",
    "Lieve zus, ik mis je elke dag en het spijt me heel erg.",
    "Rakas sisko, kiitos kaikesta mitä olet tehnyt.",
    "亲爱的妈妈，谢谢你为我做的一切。",
    "Дорогая мама, спасибо тебе за всё.",
]
ENGLISH = [
    "Dear Sis, thank you for all that you did.",
    "Keys in top drawer. Rent paid until March. Feed cat twice daily.",
    "im realy sory mum i shudnt hav said it",
    "Apoptosis increased in irradiated fibroblasts after prolonged treatment.",
    "lol wtf bruh",
    "Gracias, Mum.",
    "",
]


@pytest.mark.parametrize("text", FOREIGN + ENGLISH)
def test_one_text(text):
    assert is_mostly_foreign([text]) == (text in FOREIGN)


def test_most_of_the_writing_decides():
    assert is_mostly_foreign(FOREIGN * 50 + ENGLISH * 30)
    assert not is_mostly_foreign(FOREIGN * 20 + ENGLISH * 70)
    assert not is_mostly_foreign([])
