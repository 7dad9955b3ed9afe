"""Teaching the network on the pad, and undoing that.

It is always done from the untaught network, so that the harm does not add up and undoing is exact. That takes
a moment, so each function does the work first, and returns the change to make to the snapshot as it is by then.
"""

from collections.abc import Callable
from dataclasses import replace

from nncore.data.dataset import Dataset
from nncore.errors import InputError
from nncore.lab.items import CLASSIC, DrawingItem, Kind, NetworkItem, Teaching
from nncore.lab.merge import unused
from nncore.lab.snapshot import MAIN, Shown, Snapshot
from nncore.models.teaching import Taught, same_drawing, teach

Edit = Callable[[Snapshot], Snapshot]


def taught_network(snapshot: Snapshot, shown: Shown) -> NetworkItem | None:
    """The item behind the shown network, if it is a taught one."""
    item = snapshot.items.get(shown.key) if shown.key else None
    return item if isinstance(item, NetworkItem) and item.teaching else None


def with_drawing(snapshot: Snapshot, shown: Shown, drawing: Taught, dataset: Dataset | None) -> Edit:
    network = taught_network(snapshot, shown)
    moment = f" at step {shown.run.kept_step:,}" if shown.run and shown.run.can_go_on else ""
    before = (
        network.teaching if network and network.teaching else Teaching(shown.model, shown.name + moment, shown.key, ())
    )
    if before.drawings and same_drawing(before.drawings[-1], drawing):
        return lambda now: now
    teaching = replace(before, drawings=(*before.drawings, drawing))
    model = teach(teaching.base, teaching.drawings, dataset)

    def edit(now: Snapshot) -> Snapshot:
        if network:
            item = replace(now.find(NetworkItem, network.number), model=model, teaching=teaching)
        else:
            name = unused(f"{teaching.base_name}, taught", now.network_names())
            item = NetworkItem(now.next_number(Kind.NETWORK), name, model, teaching)
        if not any(same_drawing(each.taught, drawing) for each in now.drawings.values()):
            now = now.with_item(DrawingItem(now.next_number(Kind.DRAWING), drawing))
        return now.with_item(item).showing(MAIN, item.key)

    return edit


def without_last(snapshot: Snapshot, shown: Shown, dataset: Dataset | None) -> Edit:
    network = taught_network(snapshot, shown)
    if network is None or network.teaching is None or not network.teaching.drawings:
        raise InputError(f"{shown.name} has not been taught anything.")
    *earlier, last = network.teaching.drawings
    teaching = replace(network.teaching, drawings=tuple(earlier))
    model = teach(teaching.base, earlier, dataset) if earlier else teaching.base

    def edit(now: Snapshot) -> Snapshot:
        item = replace(now.find(NetworkItem, network.number), model=model, teaching=teaching)
        if earlier:
            now = now.with_item(item)
        elif now.network(teaching.base_key):
            now = now.without([item.key]).showing(MAIN, teaching.base_key or CLASSIC)
        else:  # What it was taught from is no longer here, so this is the only copy.
            name = unused(f"{teaching.base_name}, before teaching", now.network_names())
            now = now.with_item(replace(item, name=name, teaching=None))
        still_taught = [each for other in now.networks.values() if other.teaching for each in other.teaching.drawings]
        if any(same_drawing(each, last) for each in still_taught):
            return now
        return now.without(each.key for each in now.drawings.values() if same_drawing(each.taught, last))

    return edit
