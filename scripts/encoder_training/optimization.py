"""The resumable training loop, and ridge regression."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kinsense.core.progress import logger

_WARMUP_STEPS = 30
_DECAY_FRACTION = 0.87  # The learning rate falls linearly over this last part of the steps.
_CHECKPOINT_STEPS = 40
_MAX_GRADIENT_NORM = 2.0


def optimize(
    modules: nn.ModuleList,
    parameter_groups: list[dict[str, object]],
    compute_loss: Callable[[int], Tensor],
    step_count: int,
    checkpoint_path: Path,
) -> None:
    """Minimize `compute_loss(step)`, continuing from `checkpoint_path` if it exists.

    The gradient of the first of `modules` is clipped.
    """
    optimizer = torch.optim.AdamW(parameter_groups, betas=(0.9, 0.98), weight_decay=0)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer,
        lambda step: min((step + 1) / _WARMUP_STEPS, (1 - step / step_count) / _DECAY_FRACTION, 1),
    )
    stateful = (modules, optimizer, schedule)
    if checkpoint_path.exists():
        for item, state in zip(stateful, torch.load(checkpoint_path), strict=True):
            item.load_state_dict(state)
    losses = []
    for step in range(schedule.last_epoch, step_count):
        optimizer.zero_grad()
        (loss := compute_loss(step)).backward()
        nn.utils.clip_grad_norm_(modules[0].parameters(), _MAX_GRADIENT_NORM)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == step_count:
            torch.save(
                [item.state_dict() for item in stateful], checkpoint_path.with_suffix(".tmp")
            )
            checkpoint_path.with_suffix(".tmp").replace(checkpoint_path)
            logger.info("Step %d of %d: loss %.3f", step + 1, step_count, np.mean(losses))
            losses.clear()


def fit_ridge(
    inputs: np.ndarray, targets: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrix and shift of a ridge regression."""
    from sklearn.linear_model import Ridge

    model = Ridge(penalty).fit(inputs, targets)
    return model.coef_.T, model.intercept_


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write an archive atomically, with floats in 16 bits."""
    compact = {k: v.astype(np.float16) if v.dtype.kind == "f" else v for k, v in arrays.items()}
    with path.with_suffix(".tmp").open("wb") as stream:
        np.savez_compressed(stream, **compact)
    path.with_suffix(".tmp").replace(path)
