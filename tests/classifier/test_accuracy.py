"""An accuracy floor on a real test set, to catch regressions that toy sentences miss."""

from kinsense.classifier import train
from kinsense.eval import evaluate

# Measured: 0.770. The most frequent gold sense scores 0.534.
MIN_ACCURACY = 0.72


def test_zero_shot_contextual_accuracy_on_the_interest_set():
    cases = evaluate("interest", "first-sense").scored[::16]
    assert len(cases) == 148
    model = train(entries=cases[0].entry, fast=True)
    # The sense map lists no compounds, so `interest rate` must get a sense of `interest`.
    predictions = model.answer("interest", [case.occurrence for case in cases], compounds=False)
    correct_count = sum(p.sense in case.gold for p, case in zip(predictions, cases, strict=True))
    assert correct_count / len(cases) >= MIN_ACCURACY
