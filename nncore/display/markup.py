"""Small pieces of HTML. Every text that is passed in as words is escaped here."""

from collections.abc import Iterable, Mapping
from html import escape

from PIL import Image

from nncore.display import pictures


def text(words: str, kind: str = "") -> str:
    return f'<span class="{kind}">{escape(words)}</span>'


def attributes(**values: object) -> str:
    """aria_label="x" gives aria-label="x". None and False are left out, and True stands alone."""
    parts = []
    for name, value in values.items():
        name = name.strip("_").replace("_", "-")
        if value is True:
            parts.append(name)
        elif value is not None and value is not False:
            parts.append(f'{name}="{escape(str(value))}"')
    return " ".join(parts)


def button(words: str, action: str, value: object = None, **more: object) -> str:
    """Pressing it sends the action, and the value, over the live socket."""
    return f"<button {attributes(data_action=action, data_value=value, **more)}>{escape(words)}</button>"


def select(options: Mapping[str, str], chosen: str, action: str, **more: object) -> str:
    """`options` maps each value to its words."""
    listed = "".join(
        f"<option {attributes(value=value, selected=value == chosen)}>{escape(words)}</option>"
        for value, words in options.items()
    )
    return f"<select {attributes(data_action=action, **more)}>{listed}</select>"


def labelled(label: str, control: str, **more: object) -> str:
    return f"<label {attributes(**more)}><span>{escape(label)}</span>{control}</label>"


def image(picture: Image.Image, description: str, **more: object) -> str:
    return f"<img {attributes(src=pictures.address(picture), alt=description, **more)}>"


def figure(content: str, caption: str) -> str:
    return f"<figure>{content}<figcaption>{escape(caption)}</figcaption></figure>"


def ramp(colour: bool = False) -> str:
    """For colour pictures, each weight sets how bright its own colour is."""
    stops = "#000,#fff" if colour else f"{pictures.NEGATIVE},{pictures.NEUTRAL},{pictures.POSITIVE}"
    return f'<i class="ramp" style="background:linear-gradient(90deg,{stops})"></i>'


def colour_key(limit: float, what: str, colour: bool = False) -> str:
    return f"{what} −{limit:.2g} {ramp(colour)} +{limit:.2g}" if limit else f"{what} 0 everywhere"


def row(pieces: Iterable[str], kind: str = "row") -> str:
    return f'<div class="{kind}">{"".join(pieces)}</div>'


def notice(words: str, problem: bool = False, extra: str = "") -> str:
    """`extra` is HTML, such as a button."""
    role, kind = ("alert", "lab-notice problem") if problem else ("status", "lab-notice")
    return f'<div class="{kind}" role="{role}"><span>{escape(words)}</span>{extra}</div>'


def slot(name: str, classes: str = "", **more: object) -> str:
    """A place that Streamlit's script fills."""
    return f"<lab-slot {attributes(name=name, class_=classes, **more)}></lab-slot>"


def part(name: str, classes: str = "", **more: object) -> str:
    """A place that the live socket keeps filled, for the station that it is in. ui/live/parts.py has the names."""
    return f"<lab-part {attributes(name=name, class_=f'{name} {classes}'.strip(), **more)}></lab-part>"


def file_picker(words: str, **more: object) -> str:
    """It uploads what is chosen or dropped on it. With data_action, the live socket is told; otherwise Streamlit."""
    control = f'<input type="file" {attributes(multiple=more.pop("multiple", None), accept=more.pop("accept", None))}>'
    label = f'<label class="button">{escape(words)}{control}</label>'
    return f'<lab-upload {attributes(**more)}>{label}<output aria-live="polite"></output></lab-upload>'
