import re
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]


def run_page(name):
    """Run a page's `py` blocks, which tests/test_docs.py leaves alone. Returns their variables."""
    names = {}
    for block in re.findall(r"```py\n(.*?)```", (REPOSITORY / "docs" / name).read_text(), re.DOTALL):
        exec(compile(block, name, "exec"), names)
    return names
