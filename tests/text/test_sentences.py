import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notelens.text.codepoints import encode
from notelens.text.sentences import sentence_bounds, split

# ¦ marks each boundary.
CASES = [
    "Please write to me. ¦I have been ill. ¦The answer was no. ¦So am I. ¦Love you.",
    "i miss you. ¦i think of you daily. ¦take care",
    "I MISS YOU. ¦TELL DR. LEE THANKS. ¦BYE",
    "I miss you.¦Take care.¦love you!¦See you",
    "Dear Ann,\n¦Thank you for the soup.\n\n¦Love,\n¦Tom",
    "dear ann,\r\n¦thank you for the soup\r\n¦it was good",
    "To do:\n¦1. feed the cat\n¦2) pay the rent\n¦- water the plants",
    "Mrs. J. Smith\n¦12 Elm St.\n¦Springfield, OH 45501",
    "We met on Elm St. ¦Then we walked to St. Ann's.",
    "See www.example.com or a.b@example.org at 3.30 p.m. ¦It cost $4.50, e.g. a lot.",
    "She has a Ph.D. and lives at No. 5. ¦I can't. ¦Sorry.",
    '"Why?" she asked. ¦"I know." ¦Then... nothing... ¦Really?! ¦Yes',
    "thank you for the letter . ¦it was kind .",
    "ありがとう。¦元気でね！",
    "Спасибо. ¦Я скучаю 😀",
    "A heading with no stop that runs on for a while\u2029¦and a new paragraph",
    "I meant to . . . oh, it can wait. ¦And so it went. . . . ¦Later we ate.\n. . .\n¦Good.",
    "'Sit down.' he told me. ¦“Fine.” ¦We sat (he on the floor.) and talked.",
    "She left for the U.S.A. ¦Everyone wept. ¦The U.N. Charter hung there. ¦P.S. I kept it.",
    "Come at 4 p.m. Friday. ¦That is plan B. ¦It suits Henry I. Marsh and J. A. Cole.",
    "Jobs: ¦1) wash up ¦2) dry. ¦All of it ¦3) rest",
    "a. tea ¦b. toast",
    "It was (.) odd (0.5) and [illegible?] cold (?) there [...] Ned said. ¦I saw [Ruth?] Ames.",
    "Thos. Gray and Mrs. Robt. Lane paid 2s. 9d. for it on the 4th inst. in town. ¦Love to Wm. ¦He knows.",
    "Wir essen z. B. Äpfel bzw. Birnen, d. h. viel. ¦Am 3. Mai kam Hr. Lang zum 2. Mal. ¦„Gut.“ ¦Ja.",
    "La Sra. Ruiz vive en el n.º 4, p. ej. con Ud. y Dña. Ana. ¦¿Vienes? ¦¡Sí!",
    "« Viens. » ¦M. Roy et Mme. Petit sont là ! ¦Et toi ?",
    "Il dott. Neri e dhr. Smit. ¦Он живёт на ул. Мира, т. е. рядом.",
    "Mum,\n¦I am sorry.",
    "Dear Ann\n¦Thank you.",
    "i am 45. ¦i live alone x. ¦in my 20s. ¦thanks hon. ¦bye",
]


@pytest.mark.parametrize("marked", CASES)
def test_unedited_writing(marked):
    text = marked.replace("¦", "")
    assert [text[start:end] for start, end in split(text)] == [part.strip() for part in marked.split("¦")]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("width", [36, 50, 72])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hard_wrapping_changes_no_sentence(case, width, line_end):
    sentences = [
        case("I wanted to tell you how much the garden has meant to me and how often I sit there with Tom."),
        case("Mr. Hale says that it will flower in May, which I doubt."),
        case("Thank you for everything you did while I was away."),
    ]
    text = line_end.join(textwrap.wrap(" ".join(sentences), width))
    assert [" ".join(text[start:end].split()) for start, end in split(text)] == sentences


@given(
    st.lists(
        st.text(st.sampled_from('aI1 .!"-,:\n\r\t😀。\u2029') | st.characters(), max_size=60), max_size=5
    )
)
def test_sentences_are_ordered_trimmed_and_lose_only_white_space(texts):
    numbers, starts, ends = sentence_bounds(*encode(texts))
    for number, text in enumerate(texts):
        bounds = list(zip(starts[numbers == number], ends[numbers == number], strict=True))
        pieces = [text[start:end] for start, end in bounds]
        assert bounds == split(text)
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())


def test_more_sentences_than_first_allowed_for():
    assert len(split("Hi! " * 1000)) == 1000


PIECES = [
    "Ann",
    "the",
    "I",
    "so",
    "Dear",
    "St",
    "U.K",
    "a",
    "b",
    "1",
    "2",
    "e.g",
    "a fairly long run of words",
]
GAPS = [*'  ..,:!)("\n\n', ". ", ". ", ") ", "\r\n", "\n\n", " . . . ", " - ", "[", "]", " » "]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES + GAPS), max_size=30).map("".join))
def test_a_sentence_alone_stays_whole_and_line_ends_or_margins_change_nothing(text):
    pieces = [text[start:end] for start, end in split(text)]
    assert [split(piece) for piece in pieces] == [[(0, len(piece))] for piece in pieces]
    cell = text.replace("\r\n", "\n").strip()
    assert [cell[start:end] for start, end in split(cell)] == [each.replace("\r\n", "\n") for each in pieces]
