"""A recipe as a link, as Python and as a file."""

from html import escape
from urllib.parse import quote

from nncore.data.bundled import BUNDLED
from nncore.display import markup
from nncore.lab.items import RunItem
from nncore.recipes.export import recipe_python, recipe_toml
from nncore.recipes.recipe import Recipe
from nncore.ui.web import current
from nncore.ui.web.links import link_to


def _copyable(label: str, words: str, lines: int = 1) -> str:
    if lines == 1:
        box = f"<input {markup.attributes(value=words, readonly=True, aria_label=label)}>"
    else:
        box = f"<textarea {markup.attributes(rows=lines, readonly=True, aria_label=label)}>{escape(words)}</textarea>"
    return (
        f'<div class="field">{markup.text(label)}<div class="copyable">{box}<button data-copy>Copy</button></div></div>'
    )


def share(address: str, settings: Recipe | None, run: RunItem | None) -> str:
    """For the run that is in view, and for the present settings where they are not those of that run.

    `address` is the one by which this browser came.
    """
    hosting = current.hosting()
    address = hosting.link_address(address)
    recipe = run.recipe if run else settings
    assert recipe is not None
    if run is None:
        label = "A link to these settings"
    elif run.continued:
        label = f"A link to the settings of {run.title}; it starts from scratch, which that run did not"
    else:
        label = f"A link that repeats {run.title}"
    links = [_copyable(label, link_to(recipe, address))]
    if run and settings and settings.after_changes() != recipe.after_changes():
        links.append(_copyable("A link to the settings as they are now", link_to(settings, address)))
    note = "A link holds the settings, and none of your runs, drawings or files."
    if hosting.is_open:
        note += " It does not hold the lab's code, so a newcomer is asked for that first."
    else:
        note += " It opens only on a computer that runs Digit Lab."
    if recipe.data not in BUNDLED:
        note += f" Whoever opens it needs {recipe.data} too."
    file = markup.attributes(href=f"data:application/toml,{quote(recipe_toml(recipe))}", download="recipe.toml")
    links.append(markup.row([f'<a class="button" {file}>Recipe file</a>', markup.text(note, "quiet")]))
    return markup.row(
        [markup.row(links, "stack"), _copyable("The same in Python", recipe_python(recipe), 6)], "sharing"
    )
