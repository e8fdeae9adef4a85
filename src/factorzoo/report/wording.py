"""Numbers as the sentences and tables of every report write them."""

import math

MISSING = "–"


def number(value: float | None, spec: str = ".2f") -> str:
    """With a true minus sign, which a value that rounds to zero does not get."""
    if value is None or math.isnan(value):
        return MISSING
    text = format(value, spec)
    return text.replace("-", "−") if text.strip("-0.%") else text.lstrip("-")


def percent(value: float | None, digits: int = 2) -> str:
    """A value that is already in percent, such as a return: −0.07%."""
    text = number(value, f".{digits}f")
    return text if text == MISSING else f"{text}%"


def share(value: float | None, digits: int = 0) -> str:
    """A part of a whole: 0.35 is 35%."""
    return number(value, f".{digits}%")


def chance(probability: float | None) -> str:
    """A probability, which is never rounded to a certainty."""
    if probability is not None and probability <= 0.005:
        return "under 1%"
    return "over 99%" if probability is not None and probability >= 0.995 else share(probability)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """1 anomaly, 1,530 anomalies."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
