"""The pretrained models that `notelens download` fetches, each at a pinned revision, and the kits that they form."""

from typing import NamedTuple


class Published(NamedTuple):
    name: str  # on Hugging Face
    revision: str
    megabytes: int
    licence: str
    purpose: str


class Part(NamedTuple):
    """One encoder's share of a text's vector: the mean state of its word pieces after each of `depths` layers."""

    model: Published
    depths: tuple[int, ...]
    adapter: str | None = None  # a file of ours in the package


class Kit(NamedTuple):
    """Models that work together. A saved model names its kit, so a released kit never changes."""

    name: str
    parts: tuple[Part, ...]  # the first was trained so that like meanings get like vectors
    teacher: Published | None
    is_english_only: bool

    @property
    def models(self) -> list[Published]:
        return list(dict.fromkeys(filter(None, [*(part.model for part in self.parts), self.teacher])))


_MEANING, _JUDGING = "compares meanings", "reads feeling and negation, and judges texts by definitions"
MPNET = Published(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    438,
    "Apache-2.0",
    _MEANING,
)
DEBERTA = Published(
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    378,
    "MIT",
    _JUDGING,
)
MINILM = Published(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    91,
    "Apache-2.0",
    _MEANING,
)
MULTILINGUAL_MPNET = Published(
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    1121,
    "Apache-2.0",
    _MEANING,
)
MDEBERTA = Published(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    574,
    "MIT",
    _JUDGING,
)

ENGLISH = Kit("english", (Part(MPNET, (12,)), Part(DEBERTA, (6, 10), "english-adapter.npz")), DEBERTA, True)
MULTILINGUAL = Kit(
    "multilingual",
    (Part(MULTILINGUAL_MPNET, (12,)), Part(MDEBERTA, (6, 10), "multilingual-adapter.npz")),
    MDEBERTA,
    False,
)
SMALL = Kit("small", (Part(MINILM, (6,)),), None, True)
# In order of preference.
KITS = {kit.name: kit for kit in (ENGLISH, MULTILINGUAL, SMALL)}
