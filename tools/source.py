"""What only the source tells: annotations as they are written, and the docstrings of attributes.

Evaluated annotations print differently with each version of Python and NumPy.
"""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import Any, TypeVar

# These read better than what they stand for, and the reference explains them.
_TERMS = {name: name for name in ("ColorLike", "Vector", "VectorLike")}
_TERMS["Drawable"] = "Frame"  # the renderer may not import it, and so names a protocol


@cache
def _module(name: str) -> ast.Module:
    return ast.parse(inspect.getsource(import_module(name)))


def _names(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.ClassDef(name) | ast.FunctionDef(name) | ast.AnnAssign(ast.Name(name)):
            return [name]
        case ast.Assign(targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
    return []


def _find(scope: Any, name: str) -> Any:
    return next((statement for statement in getattr(scope, "body", ()) if name in _names(statement)), None)


def definition(thing: Any) -> Any:
    """The statement that defines a class or function, or None if it is generated."""
    if not getattr(thing, "__module__", "").startswith("sightcull."):
        return None
    scope = _module(thing.__module__)
    for name in thing.__qualname__.split("."):
        scope = _find(scope, name)
    return scope


def names_in(kind: type) -> list[str]:
    """What the body of a class defines, in order."""
    return [name for statement in definition(kind).body for name in _names(statement)]


def attribute_type(kind: type, name: str) -> str:
    return type_text(getattr(_find(definition(kind), name), "annotation", None), kind.__module__)


def attribute_doc(kind: type, name: str) -> str:
    """The string that follows the attribute's line."""
    for statement, following in pairwise(definition(kind).body):
        match following:
            case ast.Expr(ast.Constant(str(text))) if name in _names(statement):
                return inspect.cleandoc(text)
    return ""


def type_text(annotation: ast.expr | None, module: str) -> str:
    """With private aliases spelled out, and without the modules of names."""
    match annotation:
        case None:
            return ""
        case ast.Constant(str(text)):
            return type_text(ast.parse(text, mode="eval").body, module)
        case ast.Subscript(ast.Name("Literal"), values):
            return " | ".join(f'"{value.value}"' for value in getattr(values, "elts", [values]))
        case ast.Subscript(ast.Name("ClassVar" | "Final"), inner):
            return type_text(inner, module)
        case ast.Subscript(outer, inner):
            return f"{type_text(outer, module)}[{type_text(inner, module)}]"
        case ast.BinOp(left, _, right):
            return f"{type_text(left, module)} | {type_text(right, module)}"
        case ast.Tuple(items):
            return ", ".join(type_text(item, module) for item in items)
        case ast.List(items):
            return f"[{type_text(ast.Tuple(items), module)}]"
        case ast.Attribute(_, name):
            return name
        case ast.Name(name):
            return _TERMS.get(name) or next(_meanings(name, module), name)
    return ast.unparse(annotation)


def _meanings(name: str, module: str) -> Iterator[str]:
    """What an alias of this module, or one that it imports from the package, stands for."""
    value = getattr(import_module(module), name, None)
    if isinstance(value, TypeVar):
        yield getattr(value.__bound__, "__forward_arg__", None) or getattr(value.__bound__, "__name__", "Any")
    for statement in _module(module).body:
        match statement:
            case ast.Assign(value=alias) | ast.AnnAssign(value=alias) if name in _names(statement):
                yield type_text(alias, module)
            case ast.ImportFrom(origin, names) if origin.startswith("sightcull."):
                for each in names:
                    if name == (each.asname or each.name):
                        yield type_text(ast.Name(each.name), origin)
