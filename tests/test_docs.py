import re
import warnings
from pathlib import Path

import pytest

import sightcull as sc

REPOSITORY = Path(__file__).parent.parent
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
NEEDS_A_WINDOW = re.compile(r"^(sc\.show\(|loop\.run\()", re.MULTILINE)


def examples(page):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    return [block for block in blocks if not NEEDS_A_WINDOW.search(block)]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order_without_a_warning(page):
    names = {}
    with warnings.catch_warnings(action="error", category=sc.SightcullWarning):
        for block in examples(page):
            exec(compile(block, page.name, "exec"), names)
    assert names["sc"] is sc


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in sc.__all__ if not re.search(rf"(`|sc\.){name}\b", manual)] == []
