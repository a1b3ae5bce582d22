"""A world's regular expressions, which run only where their work is known to be small.

`re` cannot be interrupted, and a few characters can keep it busy for years. So the paths that it could try
through a name are counted first, on its own parse of the expression, without following any of them.
"""

import re
import unicodedata
import warnings
from collections import Counter
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, TypeAlias

from sightcull.errors import FormatError

Paths: TypeAlias = Counter[int]  # how many ways lead to each place in the name

# The pattern in Tiled's manual takes about 100 steps for a name.
_STEPS_FOR_ONE_NAME = 200_000
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_NAMED_GROUP = re.compile(r"\(\?<(?=\w)")  # as Qt spells it


class Pattern:
    def __init__(self, expression: str) -> None:
        expression = _NAMED_GROUP.sub("(?P<", unicodedata.normalize("NFC", expression))
        try:
            with warnings.catch_warnings(action="ignore"):  # about meanings that later Pythons may give
                self._parsed = _parser.parse(expression, re.ASCII)
            self._compiled: re.Pattern[str] = _compiler.compile(self._parsed, re.ASCII)
        except (re.error, ValueError, OverflowError, RecursionError) as error:
            raise FormatError(f"it is not a regular expression that can be read: {error}") from None
        if self._compiled.groups != 2:
            raise FormatError(f"it must capture two numbers, x and y, but has {self._compiled.groups} groups")
        self._tests: dict[int, re.Pattern[str]] = {}
        self._name = ""
        self.steps = 0  # that the last search took

    def search(self, name: str) -> re.Match[str] | None:
        name = unicodedata.normalize("NFC", name)  # macOS may list an accent apart from its letter
        self._name, self.steps = name, 0
        try:
            self._after(self._parsed, Counter(range(len(name) + 1)), self._parsed.state.flags)
        except RecursionError:
            raise FormatError("it is nested too deeply") from None
        return self._compiled.search(name)

    def _after(self, sequence: Any, paths: Paths, flags: int) -> Paths:
        self._spend(1)
        for step in sequence:
            if not paths:
                break
            self._spend(paths.total())
            paths = self._after_step(step, paths, flags)
        return paths

    def _after_step(self, step: Any, paths: Paths, flags: int) -> Paths:
        """It may count paths that `re` would not try, but never misses one."""
        operation, argument = step[0].name, step[1]
        if operation in _ONE_CHARACTER:
            if id(step) not in self._tests:
                self._tests[id(step)] = _compiler.compile(_parser.SubPattern(_parser.State(), [step]), flags)
            fits = self._tests[id(step)].match
            return Counter({place + 1: ways for place, ways in paths.items() if fits(self._name, place)})
        if operation == "SUBPATTERN":
            _, added, removed, inner = argument
            return self._after(inner, paths, _compiler._combine_flags(flags, added, removed))
        if operation == "ATOMIC_GROUP":
            return self._after(argument, paths, flags)
        if operation == "BRANCH":
            self._spend(len(argument[1]) * paths.total())
            return sum((self._after(branch, paths, flags) for branch in argument[1]), Counter())
        if operation.endswith("_REPEAT"):
            return self._after_repeat(*argument, paths=paths, flags=flags)
        if operation in ("ASSERT", "ASSERT_NOT"):
            direction, inner = argument
            back = inner.getwidth()[0] if direction < 0 else 0
            self._after(inner, Counter({at - back: ways for at, ways in paths.items() if at >= back}), flags)
        elif operation not in ("AT", "FAILURE"):
            raise FormatError("references to earlier groups are not supported")
        return paths

    def _after_repeat(self, least: int, most: int, inner: Any, *, paths: Paths, flags: int) -> Paths:
        ends = paths.copy() if least == 0 else Counter()
        # Beyond its minimum, a repeat goes on only while it advances through the name.
        for done in range(1, min(most, least + len(self._name) + 1) + 1):
            paths = self._after(inner, paths, flags)
            if not paths:
                break
            self._spend(paths.total())
            if done >= least:
                ends.update(paths)
        return ends

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _STEPS_FOR_ONE_NAME:
            raise FormatError("matching it against the names in the folder would take too long")
