"""Sums and products to print, with just enough digits that a reader's calculator agrees with them."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

DIGITS, MOST_DIGITS = 3, 22


def number(value: float, digits: int = DIGITS) -> str:
    """To so many significant digits, without an exponent unless it is extreme.

    Only an exact number loses its last zeros: −1.00 has been rounded, and −1 has not. A whole part is never rounded.
    """
    if value and not 1e-9 <= abs(value) < 1e9:
        return f"{value:.{digits}g}".replace("-", "−")
    digits = max(digits, len(f"{abs(value):.0f}"))
    rounded = Decimal(f"{value + 0.0:.{digits - 1}e}")
    return f"{rounded.normalize() if float(rounded) == value else rounded:f}".replace("-", "−")


def two_places(value: float) -> str:
    """For how strongly a neuron fires."""
    return f"{value:z.2f}".replace("-", "−") if abs(value) < 1000 else number(value)


def told_apart(first: float, second: float) -> tuple[str, str]:
    """With enough decimal places to show which is larger."""
    places = next((places for places in range(2, 9) if round(first, places) != round(second, places)), 2)
    return f"{first:z.{places}f}".replace("-", "−"), f"{second:z.{places}f}".replace("-", "−")


def _read(printed: str) -> Fraction:
    """Exactly: as floats, the difference of two long numbers would not be the one that a reader finds."""
    return Fraction(printed.replace("−", "-"))


def bracketed(printed: str) -> str:
    """For a number that follows an operator."""
    return f"({printed})" if printed.startswith("−") else printed


def worked(formula: Callable[..., float], *operands: float | str, result: float | str) -> list[str]:
    """The operands and, last, the result. The operands get as many digits as the formula needs to give that result.

    A number that another line has already printed is given as that text, and stays as it is.
    """
    wanted = result if isinstance(result, str) else number(result)

    def worked_out(printed: list[str]) -> str:
        value = float(formula(*map(_read, printed)))
        if isinstance(result, str):
            digits, _, exponent = result.partition("e")
            return f"{value:z.{len(digits.partition('.')[2])}{'e' if exponent else 'f'}}".replace("-", "−")
        return number(value)

    if not all(isinstance(each, str) or math.isfinite(each) for each in (*operands, result)):
        return [each if isinstance(each, str) else number(each) for each in (*operands, result)]
    for digits in range(DIGITS, MOST_DIGITS + 1):
        printed = [each if isinstance(each, str) else number(each, digits) for each in operands]
        if _read(worked_out(printed)) == _read(wanted):
            return [*printed, wanted]
    return [*printed, worked_out(printed)]


def added(terms: Sequence[float], digits: int = 2) -> list[str]:
    """The terms and, last, their sum, all to the same decimal place and adding up exactly.

    The sum has at least so many significant digits.
    """
    total, largest = math.fsum(terms), max(map(abs, terms))
    if not 1e-9 <= largest < 1e9:
        return worked(lambda *each: sum(each), *terms, result=total)
    smallest_shown = max(abs(total), largest / 1e6)
    fewest = max(digits - 1 - math.floor(math.log10(smallest_shown)), 2)
    for decimals in range(fewest, fewest + 6):
        printed = [Decimal(f"{term:.{decimals}f}") for term in terms]
        if sum(printed) == Decimal(f"{total:.{decimals}f}"):
            break
    return [f"{each or abs(each):f}".replace("-", "−") for each in (*printed, sum(printed, Decimal(0)))]
