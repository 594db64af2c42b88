"""Hugging Face's client, with its telemetry off."""

import os
from importlib import import_module
from typing import Any

from notelens.core.errors import import_extra

# huggingface_hub reads the variable when it is first imported, which a caller may already have done.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
hub: Any = import_extra("huggingface_hub", "semantic", "Downloading a model")
import_module("huggingface_hub.constants").HF_HUB_DISABLE_TELEMETRY = True  # type: ignore[attr-defined]
