"""The settings as a form: a few that are always in view, and the rest behind More."""

from nncore.data.bundled import BUNDLED
from nncore.display import markup
from nncore.recipes.presets import PRESETS
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.ui.components.wording import CHOICES, FORM_LABELS, value_text
from nncore.ui.live.scene import Scene

QUICK = ("hidden", "learning-rate", "lambda", "data")
_COMMON = ("epochs", "activation", "train-size", "batch-size", "dropout", "patience", "optimizer", "output", "seed")
_RARE = ("biases", "bug", "changes", "points")
MORE = (*_COMMON, *(name for name in SETTINGS if name not in (*QUICK, *_COMMON, *_RARE)), *_RARE)

# Where the minus and plus buttons stop.
_LADDERS: dict[str, list[float]] = {
    "hidden": [0, 1, 2, 4, 9, 16, 25, 36, 49, 64, 100, 200, 400],
    "learning-rate": [float(f"{digit}e{power}") for power in range(-8, 3) for digit in (1, 3)] + [1000],
    "lambda": [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 7, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000],
}


def stepped(recipe: Recipe, name: str, up: bool) -> object:
    """The next value up or down. Of several hidden layers, each takes that step."""

    def step(value: float) -> float:
        beyond = [rung for rung in _LADDERS[name] if (rung > value if up else rung < value)]
        return (min(beyond) if up else max(beyond)) if beyond else value

    if name == "hidden":
        return [int(width) for width in map(step, recipe.hidden or (0,)) if width]
    return step(recipe[name])


def field(scene: Scene, name: str) -> str:
    setting, recipe = SETTINGS[name], scene.recipe
    label, value = FORM_LABELS.get(name, setting.label), value_text(recipe, name)
    unused = recipe.ignores(name)
    common = {"data_field": name, "disabled": unused, "aria_label": label}
    if name == "data":
        words = {each: CHOICES["data"].get(each, each) for each in (*BUNDLED, *scene.snapshot.datasets)}
        control = markup.select(words | {value: words.get(value, f"{value} (deleted)")}, value, "set", **common)
    elif setting.choices or isinstance(setting.default, bool):
        words = {each: CHOICES.get(name, {}).get(each, each) for each in setting.choices or ("yes", "no")}
        control = markup.select(words, value, "set", **common)
    else:
        control = f"<input {markup.attributes(value=value, data_action='set', spellcheck='false', **common)}>"
    if name in _LADDERS:
        down, up = (
            markup.button(sign, "step-setting", way, **common | {"aria_label": f"{verb} {label}", "class_": "repeats"})
            for sign, way, verb in (("−", "down", "Lower"), ("+", "up", "Raise"))
        )
        control = markup.row([down, control, up], "stepper")
    explanation = "The other settings make no use of this one." if unused else setting.help
    return (
        f"<div {markup.attributes(class_=f'field field-{name}', title=explanation)}>{markup.text(label)}{control}</div>"
    )


def preset_field(scene: Scene) -> str:
    chosen = next((name for name, each in PRESETS.items() if each.recipe == scene.recipe), "")
    options = {name: each.title for name, each in PRESETS.items()} | ({} if chosen else {"": "Your own settings"})
    control = markup.select(options, chosen, "preset", aria_label="Preset")
    return f'<div class="field">{markup.text("Preset")}{control}</div>'


def form(scene: Scene, names: tuple[str, ...]) -> str:
    shown = (name for name in names if name != "points" or scene.recipe.points)  # Those are added on the plane.
    return markup.row([preset_field(scene), *(field(scene, name) for name in shown)], "form")
