"""The class's wall, the teacher's controls beside it, and what they do."""

from collections.abc import Callable
from functools import lru_cache
from html import escape

import msgspec
import numpy as np
import segno

from nncore.display import markup
from nncore.lab.class_items import Class, ClassState, Person, Sent
from nncore.ui.components.thumbnail import thumbnail
from nncore.ui.live.messages import Action
from nncore.ui.live.outcome import Outcome, viewing
from nncore.ui.live.scene import Scene

# With up to so many people: the drawings on each one's card, and a card's width in em.
CARDS = ((8, 5, 24), (18, 3, 15), (40, 2, 9.6), (90, 1, 5.6), (np.inf, 1, 2.9))
ONLY_THIS_MACHINE = (
    "Phones cannot reach Digit Lab, because it is open to this machine alone. Stop it, and start it again with "
    "digitlab serve --host 0.0.0.0. The class is kept."
)


def depends(scene: Scene) -> object:
    return scene.classroom.current, scene.view.person, scene.seat.lab.home.code


@lru_cache(4096)
def picture(drawing: Sent) -> str:
    return thumbnail([np.array(stroke) for stroke in msgspec.json.decode(drawing.strokes)])


@lru_cache(8)
def _qr_code(link: str) -> str:
    source = segno.make_qr(link).svg_data_uri(border=3, light="white")
    return f"<img {markup.attributes(class_='qr', src=source, alt=f'A QR code for {link}')}>"


def invitation(scene: Scene) -> str:
    group, seat = scene.classroom.current, scene.seat
    if group is None or group.state == ClassState.CLOSED:
        return ""
    if not seat.is_teacher:
        return '<a class="button primary" href="join">Draw for the class</a>'
    if not seat.addresses:
        return markup.notice(ONLY_THIS_MACHINE, problem=True)
    (address, *others), code = seat.addresses, seat.lab.home.code
    words = f'<p>Scan, or go to</p><p class="address">{escape(address.removeprefix("http://"))}/join</p>'
    words += f'<p>with the code <b class="code">{code}</b></p>'
    if others:
        words += (
            f'<p class="quiet">On another network, try {escape(" or ".join(f"{each}/join" for each in others))}</p>'
        )
    return _qr_code(f"{address}/join?code={code}") + words


def controls(scene: Scene) -> str:
    group = scene.classroom.current
    if not scene.seat.is_teacher:
        return ""
    opening = markup.button("Open a new class" if group else "Open a class", "open-class", class_="primary")
    if group is None:
        return opening

    def changing_to(state: ClassState, words: str) -> str:
        return markup.button(words, "class-state", state.value, data_field=group.number)

    if group.state == ClassState.CLOSED:
        return markup.row([opening, changing_to(ClassState.OPEN, f"Reopen {group.title}")])
    is_open = group.state == ClassState.OPEN
    box = markup.attributes(
        value=", ".join(group.asked) + "," * (len(group.asked) == 1 and " " in group.asked[0]),
        data_action="ask-for",
        data_field=group.number,
        aria_label="What they draw",
    )
    buttons = [
        changing_to(ClassState.PAUSED, "Pause") if is_open else changing_to(ClassState.OPEN, "Continue"),
        changing_to(ClassState.CLOSED, "Close"),
        markup.button("New code", "new-code", title="The old code stops working. Those who are in stay in."),
    ]
    return f'<div class="field">{markup.text("What they draw")}<input {box}></div>{markup.row(buttons)}'


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def size_in_words(group: Class) -> str:
    return f"{_counted(group.count, 'drawing', 'drawings')} from {_counted(len(group.people), 'person', 'people')}"


def _labelled(drawing: Sent) -> str:
    return f"{picture(drawing)}<small>{escape(drawing.label)}</small>"


def _whose(group: Class, person: Person) -> str:
    return f"{group.number},{person.number}"


@lru_cache(1024)
def _card(whose: str, person: Person, latest: int) -> str:
    count, name = len(person.drawings), escape(person.nickname)
    drawings = "".join(f"<span>{_labelled(each)}</span>" for each in person.drawings[-latest:])
    return (
        f'<button class="card" data-action="person" data-field="{whose}" data-count="{count}" title="{name}">'
        f'<span class="latest">{drawings}</span>'
        f'<span class="who"><bdi>{name}</bdi><small>{count}</small></span></button>'
    )


def _one_person(group: Class, person: Person, is_teacher: bool) -> str:
    """The oldest drawing comes first, so that new ones never move what the teacher is about to press."""
    back = markup.button("← The wall", "whole-wall", data_escape=True)
    heading = [back, f"<h3><bdi>{escape(person.nickname)}</bdi></h3>"]
    if not is_teacher:
        cells = [f"<span>{_labelled(each)}</span>" for each in person.drawings]
        return markup.row(heading) + markup.row(cells, "all-drawings")
    whose = _whose(group, person)
    if person.removed:
        words = "Removed, with all their drawings."
        return markup.row([*heading, markup.text(words), markup.button("Undo", "restore-person", data_field=whose)])
    heading += [markup.button("Remove this person", "remove-person", data_field=whose)]
    heading += [markup.text("Press a drawing to remove it, and again to bring it back.", "quiet")]
    cells = []
    for drawing in person.sent:
        verb = "restore" if drawing.removed else "remove"
        attributes = markup.attributes(
            data_action=f"{verb}-drawing",
            data_field=whose,
            data_value=drawing.token,
            aria_label=f"{verb.title()} this {drawing.label}",
        )
        # What was removed may be rude, and this page may be on the projector.
        cells.append(f"<button {attributes}>{'<i>Removed</i>' if drawing.removed else _labelled(drawing)}</button>")
    return markup.row(heading) + markup.row(cells, "all-drawings")


def wall(scene: Scene) -> str:
    """Each person keeps one place, where their latest drawings appear."""
    group, is_teacher = scene.classroom.current, scene.seat.is_teacher
    if group is None:
        words = (
            "Open a class, and your students can send drawings from their phones. Together they make a data set."
            if is_teacher
            else "No class is open. Only the teacher, who started Digit Lab and has its link, can open one."
        )
        return markup.row([markup.text(words)], "empty")
    opened = scene.view.person
    person = group.everyone.get(opened[1]) if opened and opened[0] == group.number else None
    if person and (is_teacher or not person.removed):
        return _one_person(group, person, is_teacher)
    heading = f"<h2>{group.title} is {group.state} <small>({size_in_words(group)})</small></h2>"
    latest, width = next((latest, width) for most, latest, width in CARDS if len(group.people) <= most)
    cards = "".join(_card(_whose(group, person), person, latest) for person in group.people)
    removed = [
        markup.button(f"Removed person {each.number}", "person", data_field=_whose(group, each), class_="small")
        for each in group.everyone.values()
        if each.removed and is_teacher
    ]
    return f'{heading}<div class="cards" style="--width:{width}em;--latest:{latest}">{cards}</div>{markup.row(removed)}'


def _numbers(action: Action) -> tuple[int, int]:
    group, person = action.field.split(",")
    return int(group), int(person)


def _removing(removed: bool, drawing: bool) -> Callable[[Scene, Action], None]:
    def act(scene: Scene, action: Action) -> None:
        if drawing:
            scene.classroom.remove_drawing(scene.seat.visitor, *_numbers(action), action.value, removed)
        else:
            scene.classroom.remove_person(scene.seat.visitor, *_numbers(action), removed)

    return act


def _open_person(scene: Scene, action: Action) -> Outcome:
    return viewing(scene, person=_numbers(action))._replace(focus='[data-action="whole-wall"]')


def _whole_wall(scene: Scene, action: Action) -> Outcome:
    """The keyboard goes back to the card that was opened."""
    group, person = scene.view.person or (0, 0)
    return viewing(scene, person=None)._replace(focus=f'[data-action="person"][data-field="{group},{person}"]')


def _new_code(scene: Scene, action: Action) -> None:
    if scene.seat.is_teacher:
        scene.seat.lab.home.new_code()
        scene.classroom.tell_listeners()


CLASS_ACTIONS: dict[str, Callable[[Scene, Action], Outcome | None]] = {
    "open-class": lambda scene, action: scene.classroom.open(scene.seat.visitor),
    "class-state": lambda scene, action: scene.classroom.set_state(
        scene.seat.visitor, int(action.field), ClassState(action.value)
    ),
    "ask-for": lambda scene, action: scene.classroom.ask_for(scene.seat.visitor, int(action.field), action.value),
    "new-code": _new_code,
    "person": _open_person,
    "whole-wall": _whole_wall,
    "remove-person": _removing(removed=True, drawing=False),
    "restore-person": _removing(removed=False, drawing=False),
    "remove-drawing": _removing(removed=True, drawing=True),
    "restore-drawing": _removing(removed=False, drawing=True),
}
