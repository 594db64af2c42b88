"""A transformer with one head for all labels, as plain data (`Checkpoint`) and ready to run (`Network`).

For each label, the head gives every word piece a vote and an attention. A row's logit is the mean of its votes,
weighted by the softmax of the attentions, so it divides exactly among the row's words.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from notelens.encoders.backend import device, torch
from notelens.encoders.library import quiet, transformers
from notelens.encoders.word_pieces import Windows

# Where the weights came from and how to load them: these can hold a path, or name code to fetch.
_NOT_ARCHITECTURE = re.compile(
    r"^_|auto_map|path|implementation|quantization|transformers_weights|dtype|label|return_dict"
)
_WINDOWS_AT_ONCE = 8
_building = Lock()  # transformers changes PyTorch's global defaults while it builds a model


def is_text_encoder(model_type: Any) -> bool:
    known = transformers.models.auto.modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    return str(model_type) in known and not transformers.AutoConfig.for_model(model_type).is_encoder_decoder


def architecture(config: dict[str, Any]) -> Any:
    """The configuration of a text encoder that transformers itself implements."""
    if not is_text_encoder(config["model_type"]):
        raise ValueError("not a text encoder")
    return transformers.AutoConfig.for_model(**_plain(config))


def as_json(config: Any) -> dict[str, Any]:
    return _plain(json.loads(config.to_json_string(use_diff=False)))


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in fields.items()
        if not _NOT_ARCHITECTURE.search(name) and not re.search(r"[/\\]", json.dumps(value))
    }


@dataclass(frozen=True, eq=False)
class Checkpoint:
    config: dict[str, Any]
    body: dict[str, np.ndarray]
    head: np.ndarray  # float32 [hidden units and a bias, each label's vote and then each one's attention]


class Votes(NamedTuple):
    """Float32 tensors [rows, word pieces, labels], padded to the longest row."""

    votes: Any
    attention: Any  # minus infinity in the padding

    @property
    def shares(self) -> Any:
        return self.votes * self.attention.softmax(dim=1)


class Network:
    def __init__(self, checkpoint: Checkpoint, precision: Any = torch.float32) -> None:
        self.body = _body(checkpoint).to(device()).eval()
        for weight in self.body.parameters():  # and not the buffers: rotary positions need float32
            weight.data = weight.data.to(precision)
        self.head = torch.tensor(checkpoint.head, dtype=torch.float32, device=device())
        self.padding = self.body.config.pad_token_id or 0

    def read(self, rows: Sequence[Windows]) -> Votes:
        windows = [window for row in rows for window in row]
        if len(windows) <= len(rows) + _WINDOWS_AT_ONCE:
            outputs = self._outputs(windows)
        else:
            # Recomputed for the gradient, so that a very long row never holds all of its activations.
            parts = [windows[at : at + _WINDOWS_AT_ONCE] for at in range(0, len(windows), _WINDOWS_AT_ONCE)]
            recomputed = torch.utils.checkpoint.checkpoint
            outputs = torch.cat([recomputed(self._outputs, part, use_reentrant=False) for part in parts])
        sizes = np.array([sum(map(len, row)) for row in rows])
        present = _present(sizes)
        padded = outputs.new_zeros((*present.shape, outputs.shape[1])).index_put((present,), outputs)
        votes, attention = padded.chunk(2, dim=2)
        return Votes(votes, attention.masked_fill(~present[..., None], -torch.inf))

    def _outputs(self, windows: Windows) -> Any:
        """[word pieces of all the windows, head columns]."""
        present = _present(np.array([len(window) for window in windows]))
        ids = torch.full(present.shape, self.padding, device=device())
        ids[present] = torch.from_numpy(np.concatenate(windows)).to(ids)
        hidden = self.body(input_ids=ids, attention_mask=present.long()).last_hidden_state
        return hidden[present].float() @ self.head[:-1] + self.head[-1]


def _present(sizes: np.ndarray) -> Any:
    return torch.from_numpy(np.arange(sizes.max()) < sizes[:, None]).to(device())


def _body(checkpoint: Checkpoint) -> Any:
    with _building, quiet():
        config = architecture(checkpoint.config)
        if config.num_hidden_layers > 8 * len(checkpoint.body):
            raise ValueError("the encoder has too few weights for its layers")
        with torch.device("meta"):
            outline = transformers.AutoModel.from_config(config, trust_remote_code=False)
        shapes = {name: tuple(tensor.shape) for name, tensor in outline.state_dict().items()}
        if shapes != {name: array.shape for name, array in checkpoint.body.items()}:
            raise ValueError("the encoder's weights don't fit its configuration")
        return type(outline).from_pretrained(
            None,
            config=config,
            state_dict={name: torch.tensor(array) for name, array in checkpoint.body.items()},
            dtype=torch.float32,
            # On a CPU, the fused attention's gradient takes as long as all the rest of a training step.
            attn_implementation="eager" if device() == "cpu" else None,
        )
