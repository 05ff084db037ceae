"""Runs one transformer on batches of token ids: in 8 bits on a CPU, in 16 on a GPU."""

import os
import platform
import shutil
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np

from kinsense.contextual.encoder.weights import Weights, load_weight_updates, normalize_weight_name
from kinsense.contextual.vectors import Floats
from kinsense.core.caching import get_cached_directory
from kinsense.core.errors import InputError, ResourceError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.parallel import get_core_count
from kinsense.core.progress import report_task

_GRAPH_VERSION = 2


class Backend(Protocol):
    batch_tokens: int
    supports_padding: bool  # whether a batch may hold sequences of different lengths
    thread_count: int  # batches that may run at once

    def __call__(self, batch: Sequence[Sequence[int]]) -> list[Floats]:
        """For each chosen layer, an array of sequences by tokens by dimensions."""


class CpuBackend:
    batch_tokens = 384  # the activations stay in a core's own cache
    supports_padding = False

    def __init__(self, weights: Weights, layers: tuple[int, ...]) -> None:
        import onnxruntime

        def build_graph(directory: Path) -> None:
            from kinsense.contextual.encoder.int8_graph import compile_graph

            with report_task("Compiling the encoder for this CPU, once"):
                (directory / "graph.onnx").write_bytes(compile_graph(weights, layers))

        # The graph suits the CPU that compiled it, and a cluster's nodes may share a cache.
        cpu_features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
        key = compute_fingerprint(
            _GRAPH_VERSION, weights.fingerprint, layers, cpu_features, version("onnxruntime")
        )
        graph = get_cached_directory(f"encoder-{key}", build_graph) / "graph.onnx"
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        options.intra_op_num_threads = 1  # a batch for each core scales better
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self.thread_count = get_core_count()

    def __call__(self, batch: Sequence[Sequence[int]]) -> list[Floats]:
        states: list[Floats] = self._session.run(None, {"input": np.array(batch, np.int64)})
        return states


class TorchBackend:
    supports_padding = True
    thread_count = 1

    def __init__(self, weights: Weights, layers: tuple[int, ...], device: str) -> None:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.batch_tokens = 512 if device == "float32" else 16384  # Padding is slow on a CPU.
        self._layers = layers
        model = transformers.AutoModel.from_pretrained(
            weights.directory,
            num_hidden_layers=max(layers),
            add_pooling_layer=False,
            dtype=torch.float32,
        )
        updates = dict(load_weight_updates(weights))
        for name, parameter in model.named_parameters():
            if (update := updates.get(normalize_weight_name(name))) is not None:
                parameter.data += torch.from_numpy(update)
        self._model = model if device == "float32" else model.to(device, torch.float16)

    def __call__(self, batch: Sequence[Sequence[int]]) -> list[Floats]:
        import torch

        lengths = np.array([len(ids) for ids in batch])
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(mask.shape, self._model.config.pad_token_id)
        padded[mask] = np.concatenate(batch)
        with torch.inference_mode():
            states = self._model(
                input_ids=torch.tensor(padded, device=self._model.device),
                attention_mask=torch.tensor(mask, device=self._model.device).long(),
                output_hidden_states=True,
            ).hidden_states
            return [states[layer].float().cpu().numpy() for layer in self._layers]


def get_device_name() -> str:
    """`KINSENSE_DEVICE`, else `cuda` or `mps` if there is such a GPU, else `cpu`."""
    device_name = os.environ.get("KINSENSE_DEVICE", "").lower() or _detect_gpu() or "cpu"
    if device_name.partition(":")[0] not in ("cpu", "float32", "cuda", "mps"):
        raise InputError(f"KINSENSE_DEVICE must be cpu, float32, cuda or mps; got {device_name!r}.")
    return device_name


def _has_gpu_extra() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


@cache
def _detect_gpu() -> str | None:
    # Importing torch takes seconds, so ask it only where a GPU is likely.
    is_apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    if not ((is_apple_silicon or shutil.which("nvidia-smi")) and _has_gpu_extra()):
        return None
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


def load_backend(weights: Weights, layers: tuple[int, ...], device: str) -> Backend:
    if device == "cpu":
        return CpuBackend(weights, layers)
    if not _has_gpu_extra():
        raise ResourceError(
            f"KINSENSE_DEVICE={device} requires PyTorch and transformers. Run "
            "`pip install '.[gpu]'` in the kinsense checkout, or set KINSENSE_DEVICE=cpu."
        )
    return TorchBackend(weights, layers, device)
