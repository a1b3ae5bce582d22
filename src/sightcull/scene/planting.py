"""Many nodes put in a tree at once: copies of a prototype, or the contents of a document."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike, NDArray

from sightcull._interrupts import shielded
from sightcull._kernels.node_layout import ROW_MASK
from sightcull.assets.document import Document
from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.scene import columns
from sightcull.scene.blueprint import Blueprint
from sightcull.scene.copying import blueprint_of_document, blueprint_of_node
from sightcull.scene.flat import bulk
from sightcull.scene.flat.properties import sheet_of
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.tree import Tree


def plant_copies(
    tree: Tree, prototype: Node, parent_row: int, count: int | None, arrays: Mapping[str, ArrayLike | None]
) -> Nodes:
    """`arrays` are by the name of a column. All are checked before anything is added."""
    blueprint, kind = blueprint_of_node(prototype), prototype._sc_kind
    given = [(columns.named(name, kind), value) for name, value in arrays.items() if value is not None]
    count = columns.count_rows(given) if count is None else checks.integer(count, "count", low=0)
    for column, _ in given:
        if not kind & column.needs:
            raise BadTypeError(f"a {type(prototype).__name__} has no {column.name}")
    checked = {column: column.check(value, count) for column, value in given}
    if columns.FRAMES in checked:
        bulk.check_frames(sheet_of(prototype), checked[columns.FRAMES])
    return _plant_checked(tree, blueprint, kind, parent_row, count, checked)


@shielded
def _plant_checked(
    tree: Tree,
    blueprint: Blueprint,
    kind: int,
    parent_row: int,
    count: int,
    checked: Mapping[columns.Column, NDArray[Any]],
) -> Nodes:
    with tree.lock:
        ids = tree.plant(blueprint, parent_row, count)
        nodes = Nodes._of(tree, ids[:, 0].copy(), kind)
        nodes._checked_at = tree.removals
        for column, values in checked.items():
            nodes._write(column, values)
        tree.copy_skins(blueprint, ids)
    tree.hooks.announce()
    return nodes


@shielded
def plant_document(tree: Tree, document: Document, parent_row: int) -> Node3D:
    with tree.lock:
        top = int(tree.plant(blueprint_of_document(document), parent_row, 1)[0, 0])
        if document.partition is not None and tree.occlusion is not None:
            tree.occlusion.layout.add_partition(top, document.partition)
        return checks.instance(tree.node_at(top & ROW_MASK), "a file's root", Node3D)
