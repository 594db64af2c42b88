"""Open a Hugging Face encoder from a folder, from the cache or, failing those, from the hub."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.encoders.backend import torch
from notelens.encoders.hub import hub
from notelens.encoders.library import quiet, transformers
from notelens.encoders.network import architecture, as_json, is_text_encoder
from notelens.encoders.word_pieces import Tokenizer

# Data only: no Python file and no pickle is ever fetched.
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_FILES = ("config.json", "model*.safetensors*", "tokenizer_config.json", "special_tokens_map.json",
          "added_tokens.json", "merges.txt", *_VOCABULARIES)  # fmt: skip
_LONGEST_WINDOW = 256  # attention's cost grows with its square


class Pretrained(NamedTuple):
    name: str  # for the model card: never a path
    config: dict[str, Any]
    body: dict[str, np.ndarray]
    tokenizer: Tokenizer
    width: int
    layers: int


def open_encoder(given: str) -> Pretrained:
    folder = Path(given).expanduser()
    if given and folder.is_dir():
        return _read(folder, folder.resolve().name)
    try:
        hub.utils.validate_repo_id(given)
    except ValueError:
        raise NotelensError(
            f"The encoder {given!r} is neither a folder nor a Hugging Face name such as FacebookAI/roberta-base."
        ) from None
    return _read(_cached(given) or _download(given), given)


def _cached(name: str) -> Path | None:
    config = hub.try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return None if _missing(folder) else folder


def _missing(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
        return "tokenizer.json"
    first = next(folder.glob("model-*-of-*.safetensors"), None)
    shards = str(len(list(folder.glob("model-*-of-*.safetensors"))))
    if not (
        first.stem.split("-")[-1].lstrip("0") == shards if first else (folder / "model.safetensors").is_file()
    ):
        return "model.safetensors (weights in .bin files are pickles, which notelens never opens)"
    return None


def _download(name: str) -> Path:
    log.warning(f"Downloading the encoder {name} from Hugging Face, once. None of your text is sent.")
    try:
        return Path(hub.snapshot_download(name, allow_patterns=list(_FILES), ignore_patterns=["*/*"]))
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        raise NotelensError(
            f"The encoder {name} is not a folder here and could not be downloaded ({type(error).__name__}). "
            "Check the name and the connection, or copy its folder from another machine and use "
            "--set encoder=FOLDER."
        ) from error


def _read(folder: Path, name: str) -> Pretrained:
    if missing := _missing(folder):
        raise NotelensError(f"The encoder {name} has no {missing}. Choose another, or complete its folder.")
    try:
        fields = json.loads((folder / "config.json").read_bytes())
        if not is_text_encoder(fields.get("model_type")):
            raise NotelensError(
                f"{name} is not a text encoder that transformers itself implements (its type is "
                f"{fields.get('model_type')!r}), and notelens runs no code that comes with a model. "
                "Choose one like BERT, RoBERTa or MPNet."
            )
        with quiet():
            config = architecture(fields)
            body = _weights(folder, config, name)
            tokenizer = _tokenizer(folder, config)
    except NotelensError:
        raise
    except Exception as error:  # a damaged file fails in transformers, tokenizers or safetensors
        raise NotelensError(
            f"The encoder in {folder} could not be read ({type(error).__name__}). Copy or download it again."
        ) from error
    return Pretrained(name, as_json(config), body, tokenizer, config.hidden_size, config.num_hidden_layers)


def _weights(folder: Path, config: Any, name: str) -> dict[str, np.ndarray]:
    model, report = transformers.AutoModel.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        local_files_only=True,
        output_loading_info=True,
    )
    weights = {key: tensor.numpy().copy() for key, tensor in model.state_dict().items()}
    for key in report["missing_keys"]:
        if "pooler" not in key:
            raise NotelensError(f"The encoder {name} lacks the weights {key}. Copy or download it again.")
        weights[key][...] = 0  # never used, and otherwise random
    return weights


def _tokenizer(folder: Path, config: Any) -> Tokenizer:
    loaded = transformers.AutoTokenizer.from_pretrained(
        folder, config=config, trust_remote_code=False, local_files_only=True
    )
    # RoBERTa numbers its positions from 2.
    window = min(_LONGEST_WINDOW, getattr(config, "max_position_embeddings", _LONGEST_WINDOW + 2) - 2)
    return Tokenizer(loaded.backend_tokenizer.to_str(), window)
