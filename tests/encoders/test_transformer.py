"""Our padding-free forward pass, against transformers' own on small random models of each family."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from notelens.encoders.transformer import Transformer  # noqa: E402

DEBERTA = {
    "relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": 16, "share_att_key": True,
    "norm_rel_ebd": "layer_norm", "position_biased_input": False, "type_vocab_size": 0, "pooler_hidden_size": 32,
}  # fmt: skip
# Long enough to reach the logarithmic buckets of distance, with equal lengths both together and apart.
WINDOWS = [np.random.default_rng(at).integers(5, 50, size) for at, size in enumerate([1, 7, 7, 150, 7, 30])]


def random_model(family, folder):
    config = transformers.AutoConfig.for_model(
        family, vocab_size=50, hidden_size=32, intermediate_size=48, num_hidden_layers=2, num_attention_heads=4,
        max_position_embeddings=160, initializer_range=0.3, **(DEBERTA if family == "deberta-v2" else {}),
    )  # fmt: skip
    torch.manual_seed(0)
    kind = (
        transformers.AutoModelForSequenceClassification if family == "deberta-v2" else transformers.AutoModel
    )
    model = kind.from_config(config).eval().requires_grad_(False)
    for weight in model.parameters():  # biases and norms start at 0 and 1, which would hide a slip
        weight += 0.1 * torch.randn_like(weight)
    model.save_pretrained(folder)
    return model


def states(transformer, windows):
    return transformer.through(transformer.layers, transformer.embedded(windows), list(map(len, windows)))


def expected(model):
    return torch.cat([model.base_model(torch.tensor(each)[None]).last_hidden_state[0] for each in WINDOWS])


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "mpnet", "deberta-v2"])
def test_states_equal_the_librarys(family, tmp_path):
    model = random_model(family, tmp_path)
    exact, reduced = (Transformer(tmp_path, precision=each) for each in (torch.float32, torch.bfloat16))
    torch.testing.assert_close(states(exact, WINDOWS), expected(model), atol=1e-3, rtol=0)
    assert (states(reduced, WINDOWS) - expected(model)).abs().mean() < 0.05


def test_a_classifier_gives_the_librarys_logits(tmp_path):
    model = random_model("deberta-v2", tmp_path)
    logits = torch.cat([model(torch.tensor(each)[None]).logits for each in WINDOWS])
    torch.testing.assert_close(
        Transformer(tmp_path, precision=torch.float32).classify(WINDOWS), logits, atol=1e-3, rtol=0
    )


def test_an_adapter_adds_its_product_to_the_weights(tmp_path):
    model, random = random_model("bert", tmp_path), np.random.default_rng(0)
    left, right = random.normal(size=(48, 2)).astype("f"), random.normal(size=(2, 32)).astype("f")
    adapted = Transformer(
        tmp_path, {"encoder.layer.1.intermediate.dense": (left, right)}, precision=torch.float32
    )
    model.encoder.layer[1].intermediate.dense.weight += torch.tensor(left @ right)
    torch.testing.assert_close(states(adapted, WINDOWS), expected(model), atol=1e-3, rtol=0)
