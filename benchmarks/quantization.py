"""The encoder's 8-bit graph beside ONNX Runtime's own optimizer and quantizer, on equal inputs."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.harness import Context, Measurement, Run
from kinsense.contextual.encoder.backends import CpuBackend, TorchBackend
from kinsense.contextual.encoder.registry import MPNET, ModelSpec
from kinsense.contextual.encoder.transformer import Transformer
from kinsense.contextual.vectors import normalize_vectors
from kinsense.indexer import CorpusIndex

OPT_IN = True
BATCH_COUNT, BATCH_SIZE, TOKEN_COUNT = 12, 12, 31


def run(context: Context) -> Iterator[Measurement]:
    spec = ModelSpec(MPNET, (12,), (16, 12))
    hits = islice(CorpusIndex(context.index).sentences("harbor"), 1000)
    windows = Transformer(spec, "cpu").build_windows([(hit.text, hit.spans[:1]) for hit in hits])
    ids = [window.ids for window in windows if len(window.ids) == TOKEN_COUNT]
    batches = np.array(ids[: BATCH_COUNT * BATCH_SIZE]).reshape(BATCH_COUNT, BATCH_SIZE, -1)
    weights = spec.fetch_weights()
    reference = normalize_vectors(TorchBackend(weights, spec.layers, "float32")(batches[0])[0])

    def measure(backend: Callable[[np.ndarray], list[np.ndarray]]) -> tuple[Run, str]:
        cosine = (normalize_vectors(backend(batches[0])[0]) * reference).sum(axis=-1).mean()
        wall, cpu = time.perf_counter(), time.process_time()
        for batch in batches:
            backend(batch)
        return Run(time.perf_counter() - wall, time.process_time() - cpu), f"{cosine:.4f}"

    result, cosine = measure(CpuBackend(weights, spec.layers))
    graph = _export_graph(weights.directory, context.scratch_directory)
    for reduce_range in (False, True):
        baseline, baseline_cosine = measure(_quantize_graph(graph, reduce_range))
        name = f"quantize_dynamic, reduce_range={reduce_range}"
        note = f"cosine with float32: {cosine} against {baseline_cosine}"
        yield Measurement(
            "8-bit graph", result, batches.size, "tokens", baseline, name, target=1, note=note
        )


def _export_graph(checkpoint: Path, directory: Path) -> Path:
    import torch
    import transformers
    from onnxruntime.transformers.optimizer import optimize_model

    class LastLayer(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = transformers.AutoModel.from_pretrained(checkpoint, add_pooling_layer=False)

        def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=input_ids).last_hidden_state

    path, example = directory / "float32.onnx", torch.full((BATCH_SIZE, TOKEN_COUNT), 5)
    torch.onnx.export(LastLayer().eval(), (example,), path, input_names=["input"], dynamo=False)
    optimize_model(str(path), opt_level=0).save_model_to_file(str(path))
    return path


def _quantize_graph(graph: Path, reduce_range: bool) -> Callable[[np.ndarray], list[np.ndarray]]:
    import onnxruntime
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic

    path, types = graph.with_name("int8.onnx"), {"DefaultTensorType": TensorProto.FLOAT}
    quantize_dynamic(
        graph,
        path,
        ["MatMul", "Attention"],
        per_channel=True,
        reduce_range=reduce_range,
        extra_options=types,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"input": batch})
