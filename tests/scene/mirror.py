"""A scene under random edits, beside a plain Python copy of it that never asks the engine anything."""

import math
from dataclasses import dataclass, field

import numpy as np
from oracles import corners, matrix_of

import sightcull as sc

_random = np.random.default_rng(0)
MESHES = [
    sc.box(),
    sc.plane(3),
    sc.Mesh(_random.normal(size=(9, 3)) + 4),
    sc.Mesh(_random.normal(size=(8, 3)), mode="lines"),
    sc.Mesh(_random.normal(size=(8, 3)), mode="points"),
]
MATERIALS = [None, sc.Material(color="#d04020", double_sided=True), sc.Material(color=(0.2, 0.4, 1, 0.5))]


@dataclass(eq=False)
class Twin:
    node: sc.Node
    parent: "Twin | None" = None
    children: list = field(default_factory=list)
    values: dict = field(default_factory=dict)

    def subtree(self):
        return [self, *(twin for child in self.children for twin in child.subtree())]

    def hang_from(self, parent):
        if self.parent:
            self.parent.children.remove(self)
        self.parent = parent
        if parent:
            parent.children.append(self)


class Mirror:
    def __init__(self, seed, count, origin=0.0):
        self.random, self.origin = np.random.default_rng(seed), origin
        self.scene = sc.Scene()
        self.root = Twin(
            self.scene.add(sc.Node3D(position=(origin,) * 3)), values={"position": (origin,) * 3}
        )
        self.twins, self.removed = [], []
        self.add_many(count, self.root)

    def choose(self, options):
        return options[self.random.integers(len(options))]

    def value(self, name):
        random = self.random
        match name:
            case "position":
                return random.uniform(-30, 30, 3)
            case "rotation":
                return random.normal(size=4)
            case "scale":
                return random.uniform(0.5, 1.5, 3) * random.choice([1, 1, 1, -1], 3)
            case "visible":
                return random.random() < 0.85
            case "layers":
                return self.choose([1, 1, 2, 3, 0, 2**31])
            case "color":
                return (*random.random(3), self.choose([1, 1, 1, 0.5]))
            case "bounds_margin":
                return self.choose([0, 2.5])
            case "custom_bounds":
                return self.choose([None, np.array([[-9.0, -8, -7], [9, 10, 11]])])
            case "mesh":
                return self.choose(MESHES)
            case "material":
                return self.choose(MATERIALS)
            case "size":
                return random.integers(1, 6, 2)

    def properties(self, kind):
        drawable = ["color", "bounds_margin"] if kind in (sc.Model, sc.Billboard) else []
        own = {sc.Model: ["mesh", "material", "custom_bounds"], sc.Billboard: ["size"]}.get(kind, [])
        return (
            [] if kind is sc.Node else ["position", "rotation", "scale", "visible", "layers", *drawable, *own]
        )

    def add_many(self, count, parent):
        mesh, positions = self.value("mesh"), self.random.uniform(-30, 30, (count, 3))
        nodes = self.scene.add_many(sc.Model(mesh), positions=positions, parent=parent.node)
        for node, position in zip(nodes, positions, strict=True):
            self.twins.append(Twin(node, values={"mesh": mesh, "position": position}))
            self.twins[-1].hang_from(parent)

    def add_one(self, parent):
        kind = self.choose([sc.Node, sc.Node3D, sc.Model, sc.Model, sc.Billboard])
        values = {name: self.value(name) for name in self.properties(kind)}
        self.twins.append(Twin(parent.node.add(kind(**values)), values=values))
        self.twins[-1].hang_from(parent)
        return self.twins[-1]

    def forget(self, tops):
        gone = {twin for top in tops for twin in top.subtree()}
        for top in tops:
            top.hang_from(None)
        self.removed += [twin.node for twin in gone]
        self.twins = [twin for twin in self.twins if twin not in gone]

    def edit(self):
        if len(self.twins) < 10:
            self.add_many(50, self.root)
        twin = self.choose([*self.twins[-20:], *(each for each in self.twins[-200:] if each.children)])
        other = self.choose([self.root, self.choose(self.twins), self.choose(self.twins[-20:])])
        some = [self.twins[i] for i in self.random.integers(len(self.twins), size=self.choose([3, 30, 400]))]
        match self.choose(
            ["add", "add", "many", "set", "set", "set", "bulk", "move", "move", "detach", "remove"]
        ):
            case "add":
                self.add_one(self.add_one(other))
            case "many":
                self.add_many(self.choose([0, 3, 40]), other)
            case "set" if names := self.properties(type(twin.node)):
                name = self.choose(names)
                twin.values[name] = self.value(name)
                setattr(twin.node, name, twin.values[name])
            case "bulk":
                some = [each for each in some if "mesh" in each.values]
                name = self.choose(
                    ["position", "position", "rotation", "scale", "color", "visible", "layers"]
                )
                values = [self.value(name) for _ in some]
                setattr(
                    sc.Nodes(each.node for each in some),
                    name + "s" * (name not in ("visible", "layers")),
                    values,
                )
                for each, value in zip(some, values, strict=True):
                    each.values[name] = value
            case "move" if other not in twin.subtree():
                other.node.add(twin.node)
                twin.hang_from(other)
            case "detach":
                twin.node.detach()
                twin.hang_from(None)
            case "remove":
                tops = [twin, *some[:5]]
                sc.Nodes(each.node for each in tops).remove()
                self.forget(tops)

    def random_camera(self):
        eye, target = self.random.uniform(-30, 30, (2, 3)) + self.origin
        lens = self.choose([{"far": 40}, {"far": math.inf}, {"far": 30, "ortho_height": 25}, {"near": 15}])
        camera = sc.Camera3D(position=eye, layers=self.choose([2**32 - 1, 2**32 - 1, 1, 2**31 + 2]), **lens)
        camera.look_at(target)
        return camera

    def states(self):
        """Each twin in the tree, with its world matrix and whether it is shown."""
        waiting = [(self.root, np.eye(4), True)]
        while waiting:
            twin, above, shown = waiting.pop()
            get = twin.values.get
            world = above @ matrix_of(get("position", 0), get("rotation", (0, 0, 0, 1)), get("scale", 1))
            shown = shown and get("visible", True)
            yield twin, world, shown
            waiting += [(child, world, shown) for child in twin.children]


def world_box(twin, world):
    """The box that culling should use, or None for a node that draws nothing."""
    margin = twin.values.get("bounds_margin", 0)
    if "size" in twin.values:
        reach = np.linalg.norm(world[:3, :2] * (twin.values["size"] / 2 + margin))
        return np.array([world[:3, 3] - reach, world[:3, 3] + reach])
    if "mesh" not in twin.values:
        return None
    custom = twin.values.get("custom_bounds")
    local = (twin.values["mesh"].bounds if custom is None else custom) + np.array([[-margin], [margin]])
    points = corners([local])[0] @ world[:3, :3].T + world[:3, 3]
    return np.array([points.min(axis=0), points.max(axis=0)])
