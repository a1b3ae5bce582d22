"""Blueprints of a prototype node and of a file's document."""

import numpy as np

from sightcull._kernels.node_layout import AUTHORED, NO_SHADOW, NONE
from sightcull._store.fields import ALL_LAYERS, DEFAULT_RECORD, RECORD_BYTES, carry_animations
from sightcull.assets.document import Document
from sightcull.scene.animation.animator import Animator
from sightcull.scene.animation.rigging import Rigging, armatures_of, rigging_of_document, rigging_of_drafts
from sightcull.scene.blueprint import Blueprint, Template
from sightcull.scene.camera import Camera3D
from sightcull.scene.draft import Draft
from sightcull.scene.drawables import Model
from sightcull.scene.flat.looks import FlatLook
from sightcull.scene.flat.skin import Skin
from sightcull.scene.lights import LightNode, PointLight, SpotLight, SunLight
from sightcull.scene.looks import AnyLook, Look, base_look, portable
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.tree import Tree, check_ready

_LIGHT_CLASSES: dict[str, type[LightNode]] = {"sun": SunLight, "point": PointLight, "spot": SpotLight}


def blueprint_of_node(prototype: Node) -> Blueprint:
    below = prototype._sc_home.search(prototype._sc_row, lambda kind, name: True)
    nodes = [prototype, *Nodes._of(prototype._sc_home, below)]
    places = {id(node): place for place, node in enumerate(nodes)}
    records, parents, looks, custom_bounds, skins = bytearray(), [], [], {}, {}
    for place, node in enumerate(nodes):
        check_ready(node)
        home, row = node._sc_home, node._sc_row
        records += home.records[row * RECORD_BYTES : (row + 1) * RECORD_BYTES]
        parents.append(places[id(home.parent_of(row))] if place else NONE)
        look = portable(home.look_of(row))
        if isinstance(look, FlatLook) and isinstance(skin := look.content, Skin):
            look = look._replace(content=skin.outline)
            skins[place] = skin, [places.get(id(bone)) for bone in skin.bones]
        elif isinstance(look, FlatLook) and (share := getattr(look.content, "share", None)):
            share()
        looks.append(look)
        if (bounds := home.bounds_of(row)) is not None:
            custom_bounds[place] = bounds
    authored = np.frombuffer(records, AUTHORED)
    drawn = np.array([look is not None for look in looks])
    authored["look"] = np.where(drawn, drawn.cumsum() - 1, NONE)
    authored["template"] = np.arange(len(nodes))
    carry_animations(authored, -prototype._sc_home.clock)
    templates = [Template.of(node) for node in nodes]
    above = np.array(parents, np.int32)
    return Blueprint(
        authored, above, [*filter(None, looks)], templates, custom_bounds, skins, _rigging(nodes)
    )


def _rigging(nodes: list[Node]) -> Rigging | None:
    home = nodes[0]._sc_home
    if isinstance(home, Draft):
        return rigging_of_drafts(home.subtree()[0])
    assert isinstance(home, Tree)
    return home.rigging_of([node._sc_row for node in nodes])


def blueprint_of_document(document: Document) -> Blueprint:
    records = np.frombuffer(bytearray(DEFAULT_RECORD) * len(document.names), AUTHORED)
    records["position"], records["rotation"] = document.positions, document.rotations
    records["scale"], records["look"] = document.scales, document.model_of
    drawn = document.model_of != NONE
    drawn[list(document.ladders)] = True
    records["kind"] = np.where(drawn, Model._sc_kind, Node3D._sc_kind)

    numbers: dict[tuple[bool, str], int] = {}
    keys = zip(drawn.tolist(), document.names, strict=True)
    records["template"] = [numbers.setdefault(key, len(numbers)) for key in keys]
    templates = [Template(Model if is_drawn else Node3D, name) for is_drawn, name in numbers]
    for place, lens in document.cameras.items():
        records["template"][place], records["layers"][place] = len(templates), ALL_LAYERS
        templates.append(Template(Camera3D, document.names[place], {"_sc_lens": lens}))
    for place, (settings, color) in document.lights.items():
        records["template"][place], records["layers"][place] = len(templates), ALL_LAYERS
        records["kind"][place], records["color"][place] = LightNode._sc_kind, color
        templates.append(
            Template(_LIGHT_CLASSES[settings.kind], document.names[place], {"_sc_light": settings})
        )
    for place, attributes in document.attributes.items():
        plain = templates[records["template"][place]]
        records["template"][place] = len(templates)
        templates.append(Template(plain.kind, plain.name, plain.attributes | attributes))
    records["visible"][document.hidden] = False
    records["flags"][document.shadowless] |= NO_SHADOW
    looks: list[AnyLook] = [Look(mesh, material) for mesh, material in document.models]
    armatures = armatures_of(document)
    for place, skin in document.skins.items():
        records["look"][place] = len(looks)
        mesh, material = document.models[document.model_of[place]]
        looks.append(Look(mesh, material, armature=armatures[skin]))
    for place, ladder in document.ladders.items():
        records["look"][place] = len(looks)
        looks.append(base_look(ladder))
    parents = np.array(document.parents, np.int32)
    if document.animations:
        records = np.frombuffer(bytearray(records.tobytes() + DEFAULT_RECORD), AUTHORED)
        records["kind"][-1], records["template"][-1] = Animator._sc_kind, len(templates)
        templates.append(Template(Animator, ""))
        parents = np.append(parents, np.int32(0))
    return Blueprint(records, parents, looks, templates, {}, {}, rigging_of_document(document))
