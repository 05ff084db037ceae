"""A transformer whose upper layers have trainable low-rank updates (LoRA)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kinsense.contextual.encoder.backends import get_device_name
from kinsense.contextual.encoder.int8_graph import compute_position_bias
from kinsense.contextual.encoder.registry import ModelSpec
from kinsense.contextual.encoder.transformer import Transformer, Window
from kinsense.contextual.encoder.weights import load_config, load_weights

_QUERY_KEY_VALUE = ("attention.attn.q", "attention.attn.k", "attention.attn.v")
_MATRICES = (*_QUERY_KEY_VALUE, "attention.attn.o", "intermediate.dense", "output.dense")


def get_torch_device() -> str:
    return get_device_name().replace("float32", "cpu")


def to_tensor(values: object) -> Tensor:
    array = np.asarray(values)
    dtype = torch.float32 if array.dtype.kind == "f" else None
    return torch.as_tensor(array, dtype=dtype, device=get_torch_device())


def to_array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()


class LowRankNetwork(nn.Module):
    """Runs the first `frozen_layer_count` layers in the inference backend, which is faster."""

    def __init__(self, spec: ModelSpec, frozen_layer_count: int, rank: int) -> None:
        super().__init__()
        frozen_spec = replace(spec, layers=(frozen_layer_count,), updates=None)
        self.frozen_layers = Transformer(frozen_spec, get_device_name())
        files = frozen_spec.fetch_weights()
        weights, self._config = load_weights(files), load_config(files.directory)
        bias_table = weights.get("encoder.relative_attention_bias.weight")
        self._bias = None if bias_table is None else to_tensor(compute_position_bias(bias_table))
        self._weights = {name: to_tensor(values) for name, values in weights.items()}
        self._pooled_layers = spec.layers
        self._layers = range(frozen_layer_count, max(spec.layers))
        names = [f"encoder.layer.{layer}.{name}" for layer in self._layers for name in _MATRICES]
        self._indices = {name: index for index, name in enumerate(names)}
        shapes = [weights[f"{name}.weight"].shape for name in names]
        self.down = nn.ParameterList(torch.randn(rank, n) * (3 * n) ** -0.5 for _, n in shapes)
        self.up = nn.ParameterList(torch.zeros(m, rank) for m, _ in shapes)
        self.to(get_torch_device())

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """Return the concatenated unit layer embeddings of the targets of equal-length windows."""
        [frozen_states] = self.frozen_layers.backend([window.ids for window in windows])
        states = {self._layers.start: to_tensor(frozen_states)}
        for layer in self._layers:
            states[layer + 1] = self._apply_layer(states[layer], f"encoder.layer.{layer}.")
        length = len(windows[0].ids)
        spans = [
            slice(index * length + first, index * length + last)
            for index, window in enumerate(windows)
            for _, first, last in window.targets
        ]
        pooling = np.zeros((len(spans), len(windows) * length), np.float32)
        for row, span in zip(pooling, spans, strict=True):
            row[span] = 1
        sums = (to_tensor(pooling) @ states[layer].flatten(0, 1) for layer in self._pooled_layers)
        return torch.cat([functional.normalize(embeddings) for embeddings in sums], dim=1)

    def export_updates(self) -> dict[str, np.ndarray]:
        return {
            f"{name}.{factor}": to_array(parameters[index]).astype(np.float16)
            for name, index in self._indices.items()
            for factor, parameters in (("down", self.down), ("up", self.up))
        }

    def _apply_layer(self, states: Tensor, prefix: str) -> Tensor:
        batch_size, length, _ = states.shape
        shape = (batch_size, length, self._config["num_attention_heads"], -1)
        heads = (
            self._project(states, prefix + n).view(shape).transpose(1, 2) for n in _QUERY_KEY_VALUE
        )
        bias = None if self._bias is None else self._bias[:, :, :length, :length]
        attended = functional.scaled_dot_product_attention(*heads, bias).transpose(1, 2).flatten(2)
        states = states + self._project(attended, f"{prefix}attention.attn.o")
        states = self._normalize(states, f"{prefix}attention.LayerNorm")
        hidden = functional.gelu(self._project(states, f"{prefix}intermediate.dense"))
        states = states + self._project(hidden, f"{prefix}output.dense")
        return self._normalize(states, f"{prefix}output.LayerNorm")

    def _project(self, states: Tensor, name: str) -> Tensor:
        index, flat = self._indices[name], states.flatten(0, 1)
        frozen = functional.linear(
            flat, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        )
        updated = torch.addmm(frozen, functional.linear(flat, self.down[index]), self.up[index].T)
        return updated.unflatten(0, states.shape[:2])

    def _normalize(self, states: Tensor, name: str) -> Tensor:
        gain, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(states, gain.shape, gain, bias, self._config["layer_norm_eps"])


class Projection(nn.Module):
    """An affine map of centered inputs to unit vectors."""

    def __init__(self, matrix: np.ndarray, sample_inputs: np.ndarray) -> None:
        super().__init__()
        mean = sample_inputs.mean(axis=0)
        scale = np.linalg.norm((sample_inputs - mean) @ matrix, axis=1).mean()
        self._mean = to_tensor(mean)
        self.matrix = nn.Parameter(to_tensor(matrix / scale))
        self.shift = nn.Parameter(to_tensor(np.zeros(matrix.shape[1])))

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.normalize((inputs - self._mean) @ self.matrix + self.shift)

    def get_parameter_groups(self, relative_rate: float) -> list[dict[str, object]]:
        """Return optimizer groups whose learning rate is relative to the size of the weights."""
        rate = relative_rate * self.matrix.std().item()
        return [{"params": [self.matrix], "lr": rate}, {"params": [self.shift], "lr": 3e-4}]

    def export(self, name: str) -> dict[str, np.ndarray]:
        shift = self.shift - self._mean @ self.matrix
        return {f"{name}_map": to_array(self.matrix), f"{name}_shift": to_array(shift)}
