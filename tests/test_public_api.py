"""The public API stays as it is pinned, and its reference is whole and up to date."""

import inspect
import re
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent))

from tools import reference, signatures, surface

PIN = "python -m tools.signatures"
OTHERS_TYPES = """
    Any ArrayLike Callable Executor Iterable Iterator Mapping NDArray None Path PathLike Self Sequence Surface
"""


def test_nothing_that_is_pinned_has_changed():
    broken = signatures.breaks(signatures.pinned(), signatures.current(inherited=True))
    assert not broken, "\n  ".join(["This BREAKS programs that use the public API, so undo it:", *broken])


def test_all_that_is_public_is_pinned():
    added = signatures.additions(signatures.pinned(), signatures.current())
    advice = f"This is an ADDITION to the public API. Make it private, or keep it for good with `{PIN}`:"
    assert not added, "\n  ".join([advice, *added])


@pytest.mark.parametrize(
    ("changed", "is_break"),
    [
        (lambda b, a=1, *, c=2: 0, True),
        (lambda a, renamed=1, *, c=2: 0, True),
        (lambda a, *, b=1, c=2: 0, True),
        (lambda a, /, b=1, *, c=2: 0, True),
        (lambda a, b=5, *, c=2: 0, True),
        (lambda a, b=1, *, c: 0, True),
        (lambda a, b=1: 0, True),
        (lambda a, b=1, *, c=2, d: 0, True),
        (lambda a, b=1, *, c=2, d=3: 0, False),
        (lambda a, b=1, c=2: 0, False),
        (lambda a=0, b=1, *, c=2: 0, False),
    ],
)
def test_a_break_is_told_from_an_addition(changed, is_break):
    old, new = (dict(signatures.facts_of("f", each)) for each in (lambda a, b=1, *, c=2: 0, changed))
    assert bool(signatures.breaks(old, new)) == is_break
    assert is_break or signatures.additions(old, new)


def test_the_reference_is_up_to_date():
    is_fresh = reference.PAGE.read_text(encoding="utf-8") == reference.page()
    assert is_fresh, "docs/api.md is stale: run `python -m tools.reference`"


def test_every_public_name_and_member_has_a_docstring():
    assert [*reference.undocumented()] == []


def test_every_type_that_the_api_takes_or_gives_can_be_named():
    types = []
    for thing in surface.exports().values():
        is_class = inspect.isclass(thing)
        members = [*surface.members_of(thing)] if is_class else []
        own = surface.constructor_of(thing) if is_class else surface.call_of(thing)
        types += [each.type for each in members if each.kind != "constant"]
        for call in filter(None, [own, *(each.call for each in members)]):
            types += [call.returns, *(each.type for each in call.parameters)]
    known = {name.rpartition(".")[2] for name in surface.exports()} | {"ColorLike", "Vector", "VectorLike"}
    assert set(re.findall(r'(?<!")\b[A-Z]\w+', " ".join(types))) - known - {*OTHERS_TYPES.split()} == set()
