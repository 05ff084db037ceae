"""The coefficients of one encoder while they are being fitted."""

from collections.abc import Iterable, Sequence

from kinsense.contextual.presets import Preset

from .regression import Choices, fit_choices, fit_folds

TASKS = ("word", "verb", "running_text")


class Coefficients:
    def __init__(self, fast: bool) -> None:
        self.fast = fast
        self.groups: dict[str, dict[str, dict[str, float]]] = {t: {} for t in ("shared", *TASKS)}

    def set_group(
        self, task: str, group: str, names: Sequence[str], values: Iterable[float]
    ) -> None:
        rounded = (round(float(value), 3) for value in values)
        self.groups[task][group] = dict(zip(names, rounded, strict=True))

    def get_preset(self, task: str) -> Preset:
        return Preset(self.fast, task, {**self.groups["shared"], **self.groups[task]})

    def fit_group(
        self,
        task: str,
        group: str,
        names: Sequence[str],
        sets: dict[str, list[Choices]],
        start=None,
    ):
        """Fit a group to all `sets`, and print each one's accuracy, cross-validated by word."""
        groups = [choices for choice_list in sets.values() for choices in choice_list]
        weights = fit_choices(groups, start)
        self.set_group(task, group, names, weights)
        get_weights = fit_folds(groups, lambda training: fit_choices(training, start))
        for name, choice_list in sets.items():
            correct_count = sum(c.count_correct(get_weights(c.word)) for c in choice_list)
            row_count = sum(len(choices.is_gold) for choices in choice_list)
            print(f"{task}.{group} on {name}: {correct_count / row_count:.1%} of {row_count}")
        return weights, get_weights


def get_task(pos: str) -> str:
    return "verb" if pos == "v" else "word"
