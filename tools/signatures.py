"""`python -m tools.signatures` pins the public API in tests/public_api.txt.

A line is a subject and its facts. The API may gain facts, but a program may rely on any that is there.
"""

import argparse
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import typer.main

from sightcull.app import cli
from tools import surface
from tools.surface import Call

SNAPSHOT = Path(__file__).parent.parent / "tests" / "public_api.txt"
REQUIRED = "required"

Facts: TypeAlias = dict[str, list[str]]
_Lines: TypeAlias = Iterator[tuple[str, list[str]]]


def current(*, inherited: bool = False) -> Facts:
    """With `inherited`, a class also has the members of its public bases."""
    facts: Facts = {}
    for name, thing in surface.exports().items():
        facts.update(_class(name, thing, inherited) if inspect.isclass(thing) else facts_of(name, thing))
    facts.update(_command("$ sightcull", typer.main.get_command(cli.app)))
    return facts


def facts_of(name: str, function: Any) -> _Lines:
    yield name, ["function"]
    yield from _parameters(name, surface.call_of(function))


def _class(name: str, kind: type, inherited: bool) -> _Lines:
    call = surface.constructor_of(kind)
    bases = [f"is {base.__name__}" for base in surface.bases_of(kind)]
    operators = [f"__{operator}__" for operator in surface.operators_of(kind)]
    yield name, ["class", *["callable"] * (call is not None), *bases, *operators]
    yield from _parameters(name, call)
    for member in surface.members_of(kind, inherited=inherited):
        facts = {"attribute": ["get", "set"], "read-only": ["get"]}.get(member.kind, [member.kind])
        if member.kind == "constant" and member.type:
            facts.append(f"equals {member.type}")
        yield f"{name}.{member.name}", facts
        yield from _parameters(f"{name}.{member.name}", member.call)


def _parameters(name: str, call: Call | None) -> _Lines:
    if call is None:
        return
    for each in call.parameters:
        facts = [f"position {each.position}"] * (each.position is not None) + ["keyword"] * each.by_keyword
        if each.name.startswith("*"):
            facts.append("any number")
        else:
            facts.append(REQUIRED if each.default is None else f"default {each.default}")
        yield f"{name}({each.name})", facts
    if call.passed_on:
        yield f"{name}(**)", call.passed_on


def _command(name: str, command: Any) -> _Lines:
    yield name, ["command"]
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        facts = ["repeats"] * (each.multiple or each.nargs < 0)
        facts.append(REQUIRED if each.required else f"default {each.default}")
        if each in arguments:
            yield f"{name}(argument {arguments.index(each)})", ["value", *facts]
        else:
            for flag in (*each.opts, *each.secondary_opts):
                yield f"{name}({flag})", ["switch" if each.is_flag else "value", *facts]
    for subname, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {subname}", subcommand)


def text_of(facts: Facts) -> str:
    return "".join(f"{subject}: {'; '.join(facts[subject])}\n" for subject in sorted(facts))


def pinned() -> Facts:
    lines = (line.split(": ", 1) for line in SNAPSHOT.read_text(encoding="utf-8").splitlines())
    return {subject: facts.split("; ") for subject, facts in lines}


def breaks(old: Facts, new: Facts) -> list[str]:
    """What could stop a program that was written for `old`."""
    found = [f"{subject} is gone" for subject in old if subject not in new]
    for subject, facts in new.items():
        lost = [fact for fact in old.get(subject, ()) if fact not in facts and fact != REQUIRED]
        found += [f"{subject} has lost: {fact}" for fact in lost]
        if REQUIRED in facts and subject not in old and subject.partition("(")[0] in old:
            found.append(f"{subject} is new, and required")
    return found


def additions(old: Facts, new: Facts) -> list[str]:
    gained = {subject: [fact for fact in new[subject] if fact not in old.get(subject, ())] for subject in new}
    return text_of({subject: facts for subject, facts in gained.items() if facts}).splitlines()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--allow-breaks", action="store_true", help="for what has not been released")
    if not parser.parse_args().allow_breaks and (broken := breaks(pinned(), current(inherited=True))):
        sys.exit("\n  ".join(["Nothing was written, because this would break programs:", *broken]))
    SNAPSHOT.write_text(text_of(current()), encoding="utf-8")
