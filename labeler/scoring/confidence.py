"""The confidence that a generated row carries."""


def round_confidence(confidence: float) -> float:
    """Round, and stay below 1, which marks a reviewed row."""
    return min(round(float(confidence), 4), 0.9999)
