import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from nncore import limits
from nncore.gradients.mistakes import MISTAKES
from nncore.recipes.presets import PRESETS
from nncore.recipes.recipe import SETTINGS
from nncore.ui import lessons, site
from nncore.ui.web.links import from_link
from tests.fixtures.examples import EXAMPLES, HOME, PAGES, run_example


@pytest.mark.parametrize(("language", "code"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_examples_run(tmp_path, language, code):
    run_example(tmp_path, language, code)


def test_tables_match_the_code():
    api, files, engine = (PAGES[HOME / "docs" / f"{name}.md"] for name in ("api", "files", "engine"))
    assert all(f"| `{name}` | {setting.text(setting.default)} |" in api for name, setting in SETTINGS.items())
    assert all(name in api for name in PRESETS)
    assert all(f"| {name} |" in engine for name in MISTAKES)
    assert all(
        f"| {each.most:,} | {each.what} |" in files for each in vars(limits).values() if isinstance(each, limits.Limit)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for link in map(urlsplit, re.findall(r"\]\((\S+?)\)", PAGES[page])):
        if link.path == "/":
            assert from_link(dict(parse_qsl(link.query)))[1] == []
        elif link.netloc:
            assert link.path[1:] in {*site.PAGES, *lessons.course()}
        else:
            assert (page.parent / link.path).exists()
