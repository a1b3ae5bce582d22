"""Two scenes under random edits, beside a plain Python copy of them that never asks the engine anything."""

import math
from dataclasses import dataclass

import numpy as np
from scene import mirror as solid
from scene.flat import oracle

import sightcull as sc

_NODE = ["position", "rotation", "scale", "visible", "layers", "tint", "z_index", "z_relative"]
_NODE += [
    "behind_parent",
    "y_sort",
    "top_level",
    "clip",
    "parallax",
    "parallax_origin",
    "screen_fixed",
    "screen_anchor",
]
_DRAWABLE = [*_NODE, "color", "custom_bounds", "bounds_margin"]
PROPERTIES = {
    sc.Node: [],
    sc.Node3D: ["visible"],
    sc.Model: ["visible", "layers"],
    sc.Node2D: _NODE,
    sc.Sprite: [*_DRAWABLE, "texture", "size", "pivot", "flip_x", "flip_y", "repeat"],
    sc.Polygon: [*_DRAWABLE, "points", "texture"],
}
COLUMNS = {name: f"{name}s" for name in ("position", "rotation", "scale", "color", "tint", "size")}
COLUMNS |= {"visible": "visible", "layers": "layers", "z_index": "z_indexes"}
# How often each switch is on.
_ODDS = {"visible": 0.9, "z_relative": 0.8, "top_level": 0.12, "screen_fixed": 0.06, "repeat": 0.03}
_ODDS |= dict.fromkeys(["behind_parent", "y_sort", "flip_x", "flip_y"], 0.4)
_BOX = sc.box()


@dataclass(eq=False)
class Twin(solid.Twin):
    kind: type = sc.Node
    scene: sc.Scene | None = None  # None once it is removed
    skin: tuple = ()  # for each bone: its twin, the points' weights, and the points in its space at rest


class Mirror:
    def __init__(self, seed, count, origin=0.0):
        self.random, self.origin = np.random.default_rng(seed), origin
        self.textures = [sc.Texture(self.pixels()) for _ in range(3)]
        self.roots = [Twin(scene.root, scene=scene) for scene in (sc.Scene(), sc.Scene())]
        self.twins, self.removed = [], []
        while len(self.twins) < count:
            self.add_one(self.some_parent())

    def choose(self, options):
        return options[self.random.integers(len(options))]

    def pixels(self):
        return self.random.integers(256, size=(*self.random.integers(1, 60, 2), 4), dtype=np.uint8)

    def pair(self, low, high):
        return tuple(self.random.uniform(low, high, 2).tolist())

    def value(self, name, origin=0.0):
        random = self.random
        if name in _ODDS:
            return bool(random.random() < _ODDS[name])
        match name:
            case "position" | "parallax_origin":  # on a coarse grid at times, so that y-sorts have ties
                spread = self.choose([20, 60, 200])
                place = self.choose([random.uniform(-spread, spread, 2), random.integers(-1, 2, 2) * 20.0])
                return tuple((place + origin).tolist())
            case "rotation":
                return self.choose([0, 0, math.pi / 2, random.uniform(-7, 7)])
            case "scale":
                signs = random.choice([1, -1, 0], 2, p=[0.8, 0.18, 0.02])
                return self.choose([(1, 1), tuple((random.uniform(0.5, 1.6, 2) * signs).tolist())])
            case "layers":
                return self.choose([1, 1, 1, 2, 3, 0, 2**31 + 1])
            case "tint" | "color":
                return (*random.uniform(0.6, 1, 3).tolist(), self.choose([1, 1, 0.7]))
            case "z_index":
                return self.choose([0, 0, 0, 0, 1, -1, 300, -70_000])
            case "clip" | "custom_bounds":
                corner = random.uniform(-70, 10, 2)
                return (
                    np.array([corner, corner + random.uniform(0, 120, 2)]) if random.random() < 0.25 else None
                )
            case "parallax":
                return self.pair(0, 1.5) if random.random() < 0.15 else (1, 1)
            case "screen_anchor" | "pivot":
                return self.pair(-0.2, 1.2)
            case "bounds_margin":
                return self.choose([0, 0, 30])
            case "texture":
                return self.choose([None, *self.textures])
            case "size":
                return tuple(random.integers(0, 40, 2).tolist())
            case "points":  # a star, so that every point is in a triangle
                angles = (np.arange(5) + random.uniform(0, 0.9, 5)) * math.tau / 5
                return np.stack([np.cos(angles), np.sin(angles)], 1) * random.uniform(5, 40, (5, 1))

    def origin_below(self, parent):
        """What a position needs added to be near the cameras."""
        return self.origin if abs(oracle.world_space(parent).origin) < self.origin / 2 else 0.0

    def some_twin(self):
        return self.choose(self.choose([self.twins, self.twins[-10:]]))

    def some_parent(self):
        if not self.twins or self.random.random() < 0.15:
            return self.roots[int(self.random.random() < 0.2)]
        twin = self.some_twin()
        return self.choose([twin, twin.parent or twin])

    def keep(self, twin, parent):
        twin.scene = parent.scene
        twin.hang_from(parent)
        self.twins.append(twin)
        return twin

    def add_one(self, parent):
        kind = self.choose(
            [sc.Node, sc.Node3D, sc.Model, sc.Polygon, sc.Polygon, *[sc.Node2D, sc.Sprite, sc.Sprite] * 3]
        )
        names = [
            name for name in PROPERTIES[kind] if name in ("position", "points") or self.random.random() < 0.5
        ]
        values = {name: self.value(name, self.origin_below(parent)) for name in names}
        node = kind(_BOX, **values) if kind is sc.Model else kind(**values)
        return self.keep(Twin(parent.node.add(node), values=values, kind=kind), parent)

    def add_copies(self, prototype, count, parent):
        originals = prototype.subtree()
        bones = {bone for twin in originals for bone, _, _ in twin.skin}
        if len(originals) * count > 60 or not bones <= set(originals):
            return
        flat = issubclass(prototype.kind, sc.Node2D)
        positions = (
            [self.value("position", self.origin_below(parent)) for _ in range(count)] if flat else None
        )
        above = {twin: twin.parent for twin in originals[1:]}
        tops = parent.scene.add_many(prototype.node, count=count, positions=positions, parent=parent.node)
        for place, top in enumerate(tops):
            copies = {}
            for twin, node in zip(originals, [top, *top.find_all()], strict=True):
                copy = Twin(node, values=dict(twin.values), kind=twin.kind)
                copies[twin] = self.keep(copy, copies[above[twin]] if twin in above else parent)
            for twin, copy in copies.items():
                copy.skin = tuple((copies[bone], *rest) for bone, *rest in twin.skin)
            if flat:
                copies[prototype].values["position"] = positions[place]

    def set_one(self, twin):
        names = [name for name in PROPERTIES[twin.kind] if not (twin.skin and name == "points")]
        if names:
            name = self.choose(names)
            value = self.value(name, self.origin_below(twin.parent or twin))
            twin.values[name] = None if name == "size" and self.random.random() < 0.3 else value
            setattr(twin.node, name, twin.values[name])

    def set_many(self, twins, name):
        twins = [twin for twin in twins if name in PROPERTIES[twin.kind]]
        values = [self.value(name, self.origin_below(twin.parent or twin)) for twin in twins]
        setattr(sc.Nodes(twin.node for twin in twins), COLUMNS[name], values)
        for twin, value in zip(twins, values, strict=True):
            twin.values[name] = value

    def bind(self, twin, bones):
        own = oracle.world_space(twin)
        usable = [bone for bone in bones if issubclass(bone.kind, sc.Node2D) and bone.scene is twin.scene]
        spaces = [oracle.world_space(bone) for bone in usable]
        # A bone very far away would magnify the rounding of both sides beyond any tolerance.
        if not any(space.collapsed or abs(space.origin - own.origin) > 1e4 for space in (own, *spaces)):
            weights = self.random.dirichlet(np.ones(len(usable) + 1), 5)[:, 1:]
            twin.node.bind([bone.node for bone in usable], weights if usable else None)
            rest = [own.at(complex(*point)) for point in twin.values["points"]]
            held = [[space.back(point) for point in rest] for space in spaces]
            twin.skin = tuple(zip(usable, weights.T.tolist(), held, strict=True))

    def move(self, twin, parent):
        below = twin.subtree()
        if parent not in below:
            parent.node.add(twin.node)
            twin.hang_from(parent)
            for each in below:
                each.scene = parent.scene

    def remove(self, tops):
        sc.Nodes(top.node for top in tops).remove()
        for twin in {twin for top in tops for twin in top.subtree()}:
            twin.scene = None
            self.removed.append(twin.node)
        for top in tops:
            top.hang_from(None)
        self.twins = [twin for twin in self.twins if twin.scene is not None]

    def edit(self):
        while len(self.twins) < 15:
            self.add_one(self.some_parent())
        twin, parent = self.some_twin(), self.some_parent()
        some = [self.some_twin() for _ in range(self.choose([0, 3, 20]))]
        match self.choose(["add", "copy", "bulk", "bind", "move", "move", "take", "resize", *["set"] * 4]):
            case "add":
                self.add_one(self.add_one(parent))
            case "copy":
                self.add_copies(twin, self.choose([0, 1, 4]), parent)
            case "set":
                for each in [twin, *some[:3]]:
                    self.set_one(each)
            case "bulk":
                self.set_many(
                    self.choose([some, [each for each in some if each.scene is twin.scene]]),
                    self.choose([*COLUMNS]),
                )
            case "bind" if polygons := [each for each in self.twins if each.kind is sc.Polygon]:
                polygon = self.choose(polygons)
                kin = (polygon.parent or polygon).subtree()
                self.bind(polygon, self.choose([some[:3], [self.choose(kin), self.choose(kin)]]))
            case "move":
                self.move(self.choose([twin, *(each for each in self.twins if each.parent is None)]), parent)
            case "take" if self.random.random() < 0.4:
                twin.node.detach()
                twin.hang_from(None)
            case "take":
                self.remove([twin, *some[:1]])
            case "resize":
                self.choose(self.textures).update(self.pixels())

    def camera(self):
        """Its keywords."""
        return {
            "position": self.value("position", self.origin),
            "zoom": self.choose([1, 1, 0.05, 0.4, 3]),
            "rotation": self.value("rotation"),
            "layers": self.choose([2**32 - 1, 1, 1, 2**31 + 2, int(self.random.integers(64))]),
        }
