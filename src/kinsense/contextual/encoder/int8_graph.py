"""Compiles a BERT, RoBERTa or MPNet checkpoint into an 8-bit ONNX graph for the CPU.

Each token is quantised on a scale of its own. That is more exact than one scale for the batch,
and makes a sentence's vectors independent of the sentences that it is batched with.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from kinsense.contextual.encoder.weights import Weights, load_config, load_weights

MAX_TOKENS = 192

_CONTRIB_OPERATORS = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}


class _Graph:
    """Collects nodes. Inputs are the names of earlier outputs, or constants."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        domain = "com.microsoft" if operator in _CONTRIB_OPERATORS else ""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def serialize(self, input_type: int, outputs: list[str]) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info("input", input_type, [None, None])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        data: bytes = helper.make_model(
            graph, opset_imports=opsets, ir_version=10
        ).SerializeToString()
        return data


class _Transformer:
    def __init__(self, weights: Weights, max_weight_code: int) -> None:
        self.graph = _Graph()
        self._max_weight_code = max_weight_code
        self._config = load_config(weights.directory)
        self._weights = load_weights(weights)

    def add_layers(self, depth: int) -> list[str]:
        """The hidden states after each of the first `depth` layers."""
        add = self.graph.add
        length = add("Shape", "input", start=1)
        bias = ""
        if "encoder.relative_attention_bias.weight" in self._weights:
            table = compute_position_bias(self._weights["encoder.relative_attention_bias.weight"])
            bias = add("Slice", table, [0, 0], add("Concat", length, length, axis=0), [2, 3])
        states = [self._add_embeddings(length)]
        for number in range(depth):
            states.append(self._add_layer(states[-1], f"encoder.layer.{number}", bias))
        return states[1:]

    def _add_embeddings(self, length: str) -> str:
        add, weights = self.graph.add, self._weights
        first = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        position_embeddings = weights["embeddings.position_embeddings.weight"][
            first : first + MAX_TOKENS
        ]
        if "embeddings.token_type_embeddings.weight" in weights:
            position_embeddings = (
                position_embeddings + weights["embeddings.token_type_embeddings.weight"][0]
            )
        table = weights["embeddings.word_embeddings.weight"].astype(np.float16)
        words = add("Cast", add("Gather", table, "input"), to=TensorProto.FLOAT)
        total = add("Add", words, add("Slice", position_embeddings, [0], length))
        return self._add_layer_norm(total, "embeddings.LayerNorm")

    def _add_layer(self, state: str, name: str, position_bias: str) -> str:
        add, weights = self.graph.add, self._weights
        tokens = self._add_quantization(state)
        parts = [f"{name}.attention.attn.{part}" for part in "qkv"]
        attended = add(
            "MultiHeadAttention",
            *(self._add_projection(tokens, part) for part in parts),
            np.concatenate([weights[f"{part}.bias"] for part in parts]),
            "",
            position_bias,
            num_heads=self._config["num_attention_heads"],
        )
        state = self._add_residual(
            attended, f"{name}.attention.attn.o", state, f"{name}.attention.LayerNorm"
        )
        intermediate = self._add_projection(
            self._add_quantization(state), f"{name}.intermediate.dense"
        )
        intermediate = add("BiasGelu", intermediate, weights[f"{name}.intermediate.dense.bias"])
        return self._add_residual(
            intermediate, f"{name}.output.dense", state, f"{name}.output.LayerNorm"
        )

    def _add_residual(self, value: str, dense: str, state: str, norm: str) -> str:
        # Three plain nodes: ONNX Runtime's fused SkipLayerNormalization is five times slower.
        add = self.graph.add
        residual = add(
            "Add",
            self._add_projection(self._add_quantization(value), dense),
            self._weights[f"{dense}.bias"],
        )
        return self._add_layer_norm(add("Add", residual, state), norm)

    def _add_layer_norm(self, value: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        epsilon = self._config["layer_norm_eps"]
        return self.graph.add("LayerNormalization", value, gain, bias, epsilon=epsilon)

    def _add_quantization(self, value: str) -> tuple[str, str]:
        add = self.graph.add
        maximum, minimum = add("ReduceMax", value, [-1]), add("ReduceMin", value, [-1])
        peak = add("Max", maximum, add("Neg", minimum), np.float32(1e-6))
        scaled = add("Mul", value, add("Reciprocal", peak))
        return add("QuantizeLinear", scaled, np.float32(1 / 127), np.uint8(128)), peak

    def _add_projection(self, tokens: tuple[str, str], dense: str) -> str:
        matrix = self._weights[f"{dense}.weight"]
        peaks = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
        scales = peaks.clip(1e-9) / self._max_weight_code
        product = self.graph.add(
            "MatMulIntegerToFloat",
            tokens[0],
            np.rint(matrix / scales[:, None]).astype(np.int8).T,
            np.float32(1 / 127),
            scales,
            np.uint8(128),
            np.int8(0),
        )
        return self.graph.add("Mul", product, tokens[1])


def compute_position_bias(table: NDArray[np.float32]) -> NDArray[np.float32]:
    """MPNet's attention bias: 16 buckets each way, exact below 8 and logarithmic up to 128."""
    relative_positions = np.arange(MAX_TOKENS)[:, None] - np.arange(MAX_TOKENS)
    distance = np.abs(relative_positions)
    log_buckets = np.minimum(15, 8 + (2 * np.log2(distance.clip(8) / 8)).astype(int))
    buckets = 16 * (relative_positions < 0) + np.where(distance < 8, distance, log_buckets)
    return np.ascontiguousarray(table[buckets].transpose(2, 0, 1)[None])


def _get_max_weight_code() -> int:
    """Return 127, or 63 on an x86 CPU without VNNI, whose 16-bit sums overflow with 8 bits."""
    from onnxruntime import InferenceSession

    graph = _Graph()
    one = np.float32(1)
    output = graph.add("MatMulIntegerToFloat", "input", np.full((64, 64), 127, np.int8), one, one)
    session = InferenceSession(graph.serialize(TensorProto.UINT8, [output]))
    [product] = session.run(None, {"input": np.full((8, 64), 255, np.uint8)})
    return 127 if product[0, 0] == 64 * 127 * 255 else 63


def compile_graph(weights: Weights, layers: tuple[int, ...]) -> bytes:
    """A graph from unpadded token ids to the hidden states of `layers`, which count from 1."""
    transformer = _Transformer(weights, _get_max_weight_code())
    states = transformer.add_layers(max(layers))
    return transformer.graph.serialize(TensorProto.INT64, [states[layer - 1] for layer in layers])
