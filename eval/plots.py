"""Plots of the experiments' results."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kinsense.core.io.artifacts import PLOT
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import write_atomically

from .experiments import HYPOTHESES, Experiment, ExperimentResult
from .methods.names import BASELINES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_TICKS = 12
_MAX_HORIZONTAL_LABELS = 6


def get_plot_paths(output_directory: StrPath) -> list[Path]:
    return [
        Path(output_directory, f"experiment-{number}.png") for number, _ in enumerate(HYPOTHESES, 1)
    ]


def plot_experiments(
    experiments: Sequence[Experiment], folder: StrPath, *, overwrite: bool = False
) -> None:
    """Write `experiment-N.png` for each experiment.

    Args:
        experiments: The result of `run_experiments`.
        folder: The output directory.
        overwrite: Whether to replace a plot that was modified, or that kinsense did not write.

    Raises:
        OutputError: A file cannot be written.
    """
    from matplotlib.figure import Figure

    for experiment in experiments:
        charts = [result for result in experiment.results if result.chart]
        figure = Figure(figsize=(2.6 + 3.6 * len(charts), 3.4), layout="constrained")
        figure.suptitle(
            f"Hypothesis {experiment.number}: {experiment.hypothesis}", fontweight="bold"
        )
        legend = None
        for axes, chart in zip(
            figure.subplots(1, len(charts), squeeze=False)[0], charts, strict=True
        ):
            _draw_chart(axes, chart)
            if legend is not None and legend[1] == chart.columns:
                legend[0].remove()  # Adjacent panels with equal series share one legend.
            legend = (
                axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1)),
                chart.columns,
            )
        path = get_plot_paths(folder)[experiment.number - 1]
        with write_atomically(path, PLOT, overwrite=overwrite) as temporary_path:
            figure.savefig(temporary_path, format="png", dpi=80)


def _draw_chart(axes: "Axes", result: ExperimentResult) -> None:
    labels, *columns = zip(*result.rows, strict=True)
    named_columns = zip(result.columns[1:], columns, strict=True)
    series = {name: values for name, values in named_columns if isinstance(values[0], float)}
    positions = np.arange(len(labels))
    width = 0.8 / len(series)
    for series_index, (name, values) in enumerate(series.items()):
        color = str(0.3 + 0.2 * BASELINES.index(name)) if name in BASELINES else f"C{series_index}"
        if result.chart == "bar":
            axes.bar(
                positions - 0.4 + width * (series_index + 0.5),
                values,
                width,
                label=name,
                color=color,
            )
        else:
            axes.plot(
                positions, values, "--" if name in BASELINES else ".-", label=name, color=color
            )
    step = -(-len(labels) // _MAX_TICKS)
    rotate_labels = result.chart == "bar" and len(labels) > _MAX_HORIZONTAL_LABELS
    axes.set_xticks(
        positions[::step], map(str, labels[::step]), rotation=90 * rotate_labels, fontsize=9
    )
    axes.set_xlabel(result.columns[0])
    axes.set_title(result.title, fontsize=10)
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.9")
    axes.set_axisbelow(True)
