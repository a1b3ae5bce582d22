"""Every public name, found by the `__all__` of `sightcull` and of the modules in `sightcull.adapters`."""

import ast
import dataclasses
import inspect
import pkgutil
from collections.abc import Iterator
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, get_args

import sightcull
import sightcull.adapters
from tools import source

_OPERATORS = ("len", "iter", "getitem", "contains", "enter", "add", "sub", "mul", "truediv", "neg")


class Parameter(NamedTuple):
    name: str  # with its stars
    position: int | None
    by_keyword: bool
    default: str | None
    type: str


class Call(NamedTuple):
    parameters: list[Parameter]
    passed_on: list[str]  # the keywords that `**options` takes
    returns: str


class Member(NamedTuple):
    name: str
    kind: str  # "method", "class method", "attribute", "read-only" or "constant"
    doc: str
    type: str = ""  # or a constant's value
    call: Call | None = None


@cache
def exports() -> dict[str, Any]:
    """By their names below `sightcull`."""
    found = {name: getattr(sightcull, name) for name in sightcull.__all__}
    for _, name, _ in pkgutil.iter_modules(sightcull.adapters.__path__):
        if not name.startswith("_"):
            module = import_module(f"sightcull.adapters.{name}")
            found |= {f"adapters.{name}.{each}": getattr(module, each) for each in module.__all__}
    return found


def doc_of(thing: Any) -> str:
    """From the source, since a dataclass or a subclass without a docstring gets one all the same."""
    return ast.get_docstring(source.definition(thing)) or ""


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("sightcull.")


def bases_of(kind: type) -> list[type]:
    """The exported ones and Python's own, the nearest first."""
    exported = exports().values()
    return [
        base
        for base in kind.__mro__[1:-1]
        if base in exported or base.__module__ in ("builtins", "collections.abc")
    ]


def operators_of(kind: type) -> list[str]:
    return [name for name in _OPERATORS if any(f"__{name}__" in vars(base) for base in kind.__mro__)]


def call_of(function: Any, *, bound: bool = False) -> Call:
    function = inspect.unwrap(function)
    written, module = source.definition(function), function.__module__
    types = (
        {}
        if written is None
        else {
            node.arg: source.type_text(node.annotation, module)
            for node in ast.walk(written.args)
            if isinstance(node, ast.arg)
        }
    )
    parameters, passed_on = [], []
    for place, each in enumerate([*inspect.signature(function).parameters.values()][bound:]):
        if each.kind == each.VAR_KEYWORD and get_args(each.annotation):
            passed_on = sorted(get_args(each.annotation)[0].__optional_keys__)
        elif not each.name.startswith("_"):
            stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
            position = place if each.kind <= each.POSITIONAL_OR_KEYWORD else None
            by_keyword = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            default = None if each.default is each.empty else _value_text(each.default)
            parameters.append(
                Parameter(stars + each.name, position, by_keyword, default, types.get(each.name, ""))
            )
    return Call(parameters, passed_on, source.type_text(getattr(written, "returns", None), module))


def _value_text(value: Any) -> str:
    if dataclasses.is_dataclass(value) and value == type(value)():  # so a new field changes no default
        return f"{type(value).__name__}()"
    return f'"{value}"' if isinstance(value, str) else repr(value)


def constructor_of(kind: type) -> Call | None:
    """None for an error, an enum, and what only the engine makes, whose docstring starts with "Made by"."""
    make = kind.__new__ if issubclass(kind, tuple) else kind.__init__
    if issubclass(kind, Enum) or not inspect.isfunction(make) or doc_of(kind).startswith("Made by"):
        return None
    call = call_of(make, bound=True)
    if any(each.name.startswith("*") for each in call.parameters):  # it only raises
        return None
    typed = [
        each._replace(type=each.type or source.attribute_type(kind, each.name)) for each in call.parameters
    ]
    return Call(typed, call.passed_on, "")


def members_of(kind: type, *, inherited: bool = False) -> Iterator[Member]:
    """Those of private bases count as its own."""
    seen = set() if inherited else {name for base in bases_of(kind) if _is_ours(base) for name in dir(base)}
    for owner in filter(_is_ours, kind.__mro__):
        for name in source.names_in(owner):
            if not name.startswith("_") and name not in seen:
                seen.add(name)
                yield _member(owner, name)


def _member(owner: type, name: str) -> Member:
    value, doc = vars(owner).get(name), source.attribute_doc(owner, name)
    if issubclass(owner, Enum):
        return Member(name, "constant", doc, _value_text(owner[name].value))
    if name.isupper():
        return Member(name, "constant", doc, f"{value:#x}" if isinstance(value, int) else "")
    if inspect.isfunction(value):
        return Member(name, "method", doc_of(value), call=call_of(value, bound=True))
    if isinstance(value, classmethod | staticmethod):
        call = call_of(value.__func__, bound=isinstance(value, classmethod))
        return Member(name, "class method", doc_of(value.__func__), call=call)
    if isinstance(value, sightcull.Signal):
        return Member(name, "read-only", doc, "Signal")
    if isinstance(value, property):
        returns = call_of(value.fget).returns if inspect.isfunction(value.fget) else ""
        return Member(name, "attribute" if value.fset else "read-only", inspect.getdoc(value) or doc, returns)
    written = source.attribute_type(owner, name)
    if dataclasses.is_dataclass(owner) or issubclass(owner, tuple):
        return Member(name, "read-only", doc, written)
    own_doc = getattr(value, "__dict__", {}).get("__doc__")  # of a descriptor
    return Member(name, "attribute", doc or inspect.cleandoc(own_doc or ""), "" if value else written)
