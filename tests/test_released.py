"""What the docs of 1.0 showed keeps working. fixtures/api-v1.md is that release's page, and is never edited."""

from pathlib import Path

import pytest

from tests.fixtures.examples import EXAMPLES, examples_in, run_example

RELEASED = examples_in((Path(__file__).parent / "fixtures" / "api-v1.md").read_text("utf-8"))


@pytest.mark.parametrize("example", RELEASED, ids=["commands", "python", "own-gradient"])
def test_released_examples_run(tmp_path, example):
    if example in EXAMPLES:
        pytest.skip("today's docs have the same example, and test_docs.py runs it")
    run_example(tmp_path, *example)
