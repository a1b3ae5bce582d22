"""The bytes of a Voyager document to one of ours, in metres."""

import math
from pathlib import PurePath
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sightcull.assets.content import NOTHING
from sightcull.assets.document import ColoredLight, Document
from sightcull.assets.levels import Ladder
from sightcull.formats.allowance import Allowance
from sightcull.formats.gltf.hierarchy import NO_PARENT
from sightcull.formats.resources import Origin
from sightcull.formats.svx import schema
from sightcull.formats.svx.cameras import subject_of
from sightcull.formats.svx.hierarchy import Hierarchy, Matrix, in_range, pose
from sightcull.formats.svx.ladders import read_ladders
from sightcull.formats.svx.lights import Setting, needs_nodes, read_light
from sightcull.formats.svx.parsing import SUFFIX, parse, typed_or_none
from sightcull.formats.svx.rows import Row, document_of
from sightcull.formats.svx.staging import stage_cameras, turn_lights
from sightcull.formats.wording import Warnings, shortened
from sightcull.geometry.viewpoint import Lens

T = TypeVar("T")

_AT_REST = np.eye(4)


class Component(NamedTuple):
    """One of the things that a node of the file holds."""

    content: Ladder | Lens | ColoredLight
    offset: Matrix = _AT_REST  # a model's unit and pose, or a light's turn
    visible: bool = True


def read_svx(content: bytes, file_name: str, origin: Origin, *, check_files: bool = False) -> Document:
    warnings = Warnings()
    svx = parse(content, warnings, origin.access.limits)
    allowance = Allowance(len(content), origin)
    allowance.add_nodes(len(svx.nodes), "nodes: the list")
    tree = Hierarchy(svx, warnings)
    worlds = tree.worlds()
    setup = _optional(
        svx.setups, "setups", tree.scene.setup, f"scenes[{svx.scene}].setup", schema.Setup, warnings
    )
    navigation = (setup or schema.Setup()).navigation

    models = _models(svx, tree, origin, allowance, warnings, check_files)
    boxes = []
    for index, (ladder, offset, visible) in models.items():
        world = in_range(worlds[index] @ offset, index)
        if visible and isinstance(ladder, Ladder) and ladder.bounds is not NOTHING.bounds:
            boxes.append((world, ladder.bounds))
    subject = subject_of(boxes, tree.unit)
    lenses = stage_cameras(svx, tree, navigation, subject, warnings)
    turn_lights(tree, navigation)
    worlds = tree.worlds()
    # Shadows last while a viewer backs off to about twice the first distance.
    eyes = (math.dist(worlds[index][:3, 3], subject.centre) for index in lenses)
    setting = Setting(tree.unit, subject, 2 * max(next(eyes, 0.0), 2 * subject.radius) + subject.radius)

    held = _lights(svx, tree, worlds, setting, warnings)
    for index, lens in lenses.items():
        held.setdefault(index, []).insert(0, Component(lens))
    for index, model in models.items():
        held.setdefault(index, []).insert(0, model)
    is_named_so = file_name.lower().endswith(SUFFIX)
    rows = [Row(file_name[: -len(SUFFIX)] if is_named_so else PurePath(file_name).stem, -1, _AT_REST)]
    holders, titles = {NO_PARENT: 0}, dict[str, str]()
    for index, node in tree.nodes.items():
        plain = Row(
            _name(svx, node, index, titles, warnings), holders[tree.parents[index]], tree.locals[index]
        )
        holders[index] = _add(rows, plain, held.get(index, []), bool(node.children))
    allowance.add_nodes(max(len(rows) - 1 - len(svx.nodes), 0), "its models, cameras and lights")
    return document_of(rows, warnings.lines())


def _models(
    svx: schema.Svx,
    tree: Hierarchy,
    origin: Origin,
    allowance: Allowance,
    warnings: Warnings,
    check_files: bool,
) -> dict[int, Component]:
    """By node."""
    numbers = {index: node.model for index, node in tree.nodes.items() if node.model is not None}
    units = {number: schema.METRES.get(svx.models[number].units, tree.unit) for number in numbers.values()}
    components = {}
    ladders = read_ladders(svx, units, origin, allowance, warnings, check_files=check_files)
    for number, ladder in ladders.items():
        model = svx.models[number]
        offset = pose(model.translation, model.rotation, None, f"models[{number}]", warnings)
        offset[:3] *= units[number]
        components[number] = Component(ladder, offset, model.visible)
    return {index: components[number] for index, number in numbers.items()}


def _lights(
    svx: schema.Svx, tree: Hierarchy, worlds: dict[int, Matrix], setting: Setting, warnings: Warnings
) -> dict[int, list[Component]]:
    numbers = {index: node.light for index, node in tree.nodes.items() if node.light is not None}
    found = {}
    for index, number in numbers.items():
        light = svx.lights[number]
        beams = read_light(light, f"lights[{number}]", worlds[index], setting, warnings)
        found[index] = [Component(beam.light, beam.turn, light.enabled) for beam in beams]
    return found if needs_nodes([svx.lights[number] for number in numbers.values()]) else {}


def _add(rows: list[Row], plain: Row, components: list[Component], has_children: bool) -> int:
    """Append a node's rows, and return the one that its children go in.

    The row with the name is its model, camera or light, so that finding it by name gives that.
    """
    if not components:
        rows.append(plain)
        return len(rows) - 1
    (content, offset, visible), *others = components
    if isinstance(content, ColoredLight) and not has_children:  # one switch for all the suns of a light
        hides_others, others = False, [each._replace(visible=True) for each in others]
    else:
        hides_others = not visible and bool(has_children or others)
    holder = len(rows)
    if hides_others:
        rows += Row("", plain.parent, plain.matrix), Row(plain.name, holder, offset, content, visible)
    else:
        rows.append(Row(plain.name, plain.parent, plain.matrix @ offset, content, visible))
        if (has_children or others) and not np.array_equal(offset, _AT_REST):
            rows.append(Row("", holder, np.linalg.inv(offset).astype(np.float64)))
            holder += 1
    rows += [Row("", holder, each.offset, each.content, each.visible) for each in others]
    return holder


def _name(svx: schema.Svx, node: schema.Node, index: int, titles: dict[str, str], warnings: Warnings) -> str:
    """`titles` keeps those of the metas, since many nodes may share a large one."""
    if node.name:
        return node.name
    if (key := repr(node.meta)) not in titles:
        titles[key] = _title(svx, node, index, warnings)
    return titles[key]


def _title(svx: schema.Svx, node: schema.Node, index: int, warnings: Warnings) -> str:
    meta = _optional(svx.metas, "metas", node.meta, f"nodes[{index}].meta", schema.Meta, warnings)
    collection = (meta or schema.Meta()).collection
    titles = collection.titles
    return next(filter(None, (titles.get("EN"), collection.title, *titles.values())), "")


def _optional(
    items: Any, name: str, number: Any, referrer: str, kind: type[T], warnings: Warnings
) -> T | None:
    """`items[number]`, where no fault is worth more than a warning."""
    if number is None:
        return None
    if not (isinstance(items, list) and isinstance(number, int | float) and number in range(len(items))):
        label = shortened(str(number)) if isinstance(number, int | float | str) else "..."
        warnings.add(referrer, f"{name}[{label}] does not exist, so it is ignored")
        return None
    return typed_or_none(items[int(number)], kind, f"{name}[{int(number)}]", warnings, "it is ignored")
