"""The recipes of a sweep, from the values to try."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from nncore import limits
from nncore.errors import InputError
from nncore.recipes.recipe import Recipe, setting_named

Values = str | Iterable[Any]  # A list, or text: "0.01,0.1,1", or a range such as "log:0.001:1:4" or "lin:10:50:5".


def _values(name: str, values: Values, rng: np.random.Generator | None = None) -> list[Any]:
    """A range gives evenly spaced values or, with `rng`, one random value."""
    setting = setting_named(name)
    if isinstance(values, str) and values.strip().lower().startswith(("log:", "lin:")):
        try:
            scale, low, high, *count = values.strip().lower().split(":")
            steps = int(count[0]) if count else 5
            limits.SWEEP.check(steps)
            shares = rng.random(1) if rng else np.linspace(0, 1, steps)
            a, b = float(low), float(high)
            if scale == "log" and min(a, b) <= 0:
                raise ValueError
            spread = a * (b / a) ** shares if scale == "log" else a + (b - a) * shares
            values = [float(f"{value:.3g}") if isinstance(setting.default, float) else round(value) for value in spread]
        except InputError:
            raise
        except (ValueError, OverflowError):
            raise InputError(f"A range for {setting.name} looks like lin:0:10:5 or, above 0, log:0.001:1:4.") from None
    elif isinstance(values, str):
        values = [value.strip() for value in values.split(",") if value.strip()]
    if not (parsed := list(dict.fromkeys(map(setting.parse, values)))):
        raise InputError(f"Give at least one value for {setting.name}.")
    return parsed


def _listed(values: Any) -> Values:
    if isinstance(values, str):
        return values
    return list(values) if isinstance(values, Iterable) else [values]


def plan(base: Recipe, vary: Mapping[str, Values], seeds: int = 1, random: int = 0) -> list[Recipe]:
    """Every combination of the values, or `random` draws from them, each with several seeds."""
    if not vary or seeds < 1 or random < 0:
        raise InputError("A sweep needs at least one setting to vary, and at least one seed.")
    names = [setting_named(name).name for name in vary]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is varied twice, under two names; give all its values under one.")
    vary = {name: _listed(values) for name, values in vary.items()}
    lists = [_values(name, values) for name, values in vary.items()]
    limits.SWEEP.check(seeds * (random or np.prod([len(values) for values in lists], dtype=float)))
    rng = np.random.default_rng(base.seed)

    def drawn() -> tuple[Any, ...]:
        options = [_values(name, values, rng) for name, values in vary.items()]
        return tuple(values[rng.integers(len(values))] for values in options)

    combinations = [drawn() for _ in range(random)] if random else itertools.product(*lists)
    recipes = [base.but(dict(zip(vary, combination, strict=True))) for combination in combinations]
    for name in names:
        if all(recipe.ignores(name) for recipe in recipes):
            reason = "there is no hidden layer" if name == "activation" else f"{recipes[0].optimizer} does not use it"
            raise InputError(f"Varying {name} would change nothing, because {reason}.")
    return list(dict.fromkeys(recipe.but(seed=recipe.seed + seed) for recipe in recipes for seed in range(seeds)))
