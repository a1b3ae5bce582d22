"""A tree of nodes, and the order of a frame."""

import math
import os
import warnings
from time import perf_counter
from typing import Any, Self, TypeVar

from numpy.typing import ArrayLike

from sightcull._kernels import compiler
from sightcull._kernels.node_layout import NONE, ROOT
from sightcull._store import fields, store
from sightcull.assets.document import Document
from sightcull.cull import box_tree
from sightcull.errors import BadTypeError, BadValueError, ClosedError, SightcullWarning
from sightcull.geometry import checks
from sightcull.geometry.color import ColorLike, rgba
from sightcull.geometry.vectors import Vector, VectorLike, vec2, vec3
from sightcull.geometry.vectors import direction as unit_vector
from sightcull.geometry.view import DEFAULT_SIZE
from sightcull.scene import batching, columns, picking
from sightcull.scene.animation.checking import validate_poses
from sightcull.scene.attaching import attach
from sightcull.scene.camera import Camera3D
from sightcull.scene.culling import Culling
from sightcull.scene.draft import Draft
from sightcull.scene.flat import inspection
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.frame import Frame
from sightcull.scene.home import label, read
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.planting import plant_copies, plant_document
from sightcull.scene.setters import load_position_setters
from sightcull.scene.sights import Setup, Sights
from sightcull.scene.stepping import staging
from sightcull.scene.stepping.input import Input
from sightcull.scene.stepping.pool import usable_cores
from sightcull.scene.stepping.stepper import Stepper
from sightcull.scene.tree import Tree
from sightcull.scene.viewing import Request, flat_frame, pick_in_world, solid_frame

N = TypeVar("N", bound=Node)


class Scene:
    """A tree of nodes that can be stepped and culled. It needs no GPU.

    The first scene of a process loads the compiled kernels. `threads` is the most that a step uses, the
    caller among them: None is one for each core. `memory_budget` is the limit for streamed detail, which this
    version does not have, so it is only checked.
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        memory_budget: int | str = "auto",
        culling: Culling = Culling(),  # noqa: B008  # it is frozen
        background: ColorLike = (0.16, 0.18, 0.22),
        ambient: ColorLike | None = None,
        exposure: float = 1.0,
        shadow_budget: int | str = "256MB",
        cell_size: float | None = None,
        physics_rate: float = 60.0,
        max_physics_steps: int = 8,
        paused: bool = False,
    ) -> None:
        threads = usable_cores() if threads is None else checks.integer(threads, "threads", low=1)
        if not (isinstance(memory_budget, str) and memory_budget == "auto"):
            checks.byte_size(memory_budget, "memory_budget")
        compiler.load(
            *store.KERNELS, *box_tree.KERNELS, *batching.KERNELS, *picking.KERNELS, *staging.KERNELS
        )
        load_position_setters()
        self._tree, self._sights = Tree(threads), Sights()
        self._stepper = Stepper(self._tree, self._sights)
        self._tree.scene, self._tree.root = self, Node(name="root")
        assert isinstance(self._tree.root._sc_home, Draft)
        self._tree.adopt(self._tree.root._sc_home, NONE)
        self._tree.guard.admit(ROOT)  # so that not even the first edit takes the slow way
        self.culling, self.background, self.ambient, self.paused = culling, background, ambient, paused
        self.exposure, self.shadow_budget, self.cell_size = exposure, shadow_budget, cell_size
        self.physics_rate, self.max_physics_steps = physics_rate, max_physics_steps

    @property
    def root(self) -> Node:
        """The top of the tree."""
        return self._open_tree().root

    @property
    def culling(self) -> Culling:
        return self._culling

    @culling.setter
    def culling(self, value: Culling) -> None:
        self._tree.guard.require_main_thread()
        self._culling = checks.instance(value, "culling", Culling)

    @property
    def background(self) -> Vector:
        """The colour where nothing is drawn. It may be transparent."""
        return self._background

    @background.setter
    def background(self, value: ColorLike) -> None:
        self._tree.guard.require_main_thread()
        self._background = rgba(value, "background")

    @property
    def ambient(self) -> Vector | None:
        """Light from all sides; white shows every surface in its own colour.

        None is a soft sky light, and while the tree has no light node, also studio lights that follow the
        camera.
        """
        return self._ambient

    @ambient.setter
    def ambient(self, value: ColorLike | None) -> None:
        self._tree.guard.require_main_thread()
        self._ambient = None if value is None else rgba(value, "ambient")

    @property
    def exposure(self) -> float:
        """It multiplies the light of all light nodes. At 1, pi lux shows a white surface as white."""
        return self._exposure

    @exposure.setter
    def exposure(self, value: float) -> None:
        self._tree.guard.require_main_thread()
        self._exposure = checks.number(value, "exposure", low=0)

    @property
    def shadow_budget(self) -> int:
        """The most bytes of shadow maps that one picture uses. It can be set to text, such as "256MB"."""
        return self._shadow_budget

    @shadow_budget.setter
    def shadow_budget(self, value: int | str) -> None:
        self._tree.guard.require_main_thread()
        self._shadow_budget = checks.byte_size(value, "shadow_budget")

    @property
    def cell_size(self) -> float | None:
        """The longest side of occlusion culling's cells, in metres. None chooses it from the scene's size."""
        return self._cell_size

    @cell_size.setter
    def cell_size(self, value: float | None) -> None:
        self._tree.guard.require_main_thread()
        self._cell_size = None if value is None else checks.number(value, "cell_size", above=0)

    @property
    def input(self) -> Input:
        """Keys, mouse and wheel for this step. `sc.show` sets it, and so can a host program or a test."""
        return self._stepper.inputs.current

    @input.setter
    def input(self, value: Input) -> None:
        self._stepper.give_input(checks.instance(value, "input", Input))

    @property
    def threads(self) -> int:
        """The most threads that a step uses. The results are the same at any number."""
        return self._tree.pool.threads

    @property
    def paused(self) -> bool:
        """Stops the nodes whose `process_mode` says so, and the animations of sprites and tiles."""
        return self._tree.zones.paused

    @paused.setter
    def paused(self, value: bool) -> None:
        tree = self._tree
        tree.guard.require_main_thread()
        tree.roster.wake_or_stop(tree.zones.pause(checks.flag(value, "paused")))

    @property
    def physics_rate(self) -> float:
        """How many times `physics_process` runs for each second of steps."""
        return self._stepper.physics_rate

    @physics_rate.setter
    def physics_rate(self, value: float) -> None:
        self._tree.guard.require_main_thread()
        self._stepper.physics_rate = checks.number(value, "physics_rate", above=0)

    @property
    def max_physics_steps(self) -> int:
        """The most times that one step runs `physics_process`. Time beyond that is dropped."""
        return self._stepper.max_physics_steps

    @max_physics_steps.setter
    def max_physics_steps(self, value: int) -> None:
        self._tree.guard.require_main_thread()
        self._stepper.max_physics_steps = checks.integer(value, "max_physics_steps", low=1)

    @property
    def physics_fraction(self) -> float:
        """From 0 to 1: how far the steps are past the last physics tick, for drawing between two."""
        return max(self._stepper.owed, 0.0)

    def add(self, node: N) -> N:
        """Add a node below the root, and return it."""
        attach(self._open_tree().root, checks.instance(node, "node", Node))
        return node

    def add_many(
        self,
        prototype: Node,
        *,
        count: int | None = None,
        positions: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        visible: ArrayLike | None = None,
        layers: ArrayLike | None = None,
        tints: ArrayLike | None = None,
        z_indexes: ArrayLike | None = None,
        sizes: ArrayLike | None = None,
        frames: ArrayLike | None = None,
        parent: Node | None = None,
    ) -> Nodes:
        """Add copies of `prototype` and its subtree, which itself stays where it is.

        Each array is as for `Nodes`, and replaces the prototype's value. `count` is needed only if none has
        a row for each copy. The copies' other attributes are shallow copies, and `__init__` is not run.
        """
        tree = self._open_tree()
        tree.guard.require_main_thread()
        checks.instance(prototype, "prototype", Node)
        arrays = {"positions": positions, "rotations": rotations, "scales": scales, "colors": colors}
        arrays |= {"visible": visible, "layers": layers, "tints": tints, "z_indexes": z_indexes}
        arrays |= {"sizes": sizes, "frames": frames}
        return plant_copies(tree, prototype, self._parent_row(parent), count, arrays)

    def load(self, path: str | os.PathLike[str], *, parent: Node | None = None) -> Any:
        """Add the contents of a file, and return the node that holds them.

        That is a `Node3D` for glTF, GLB or a Quake map (whose path may run through an archive), and a
        `Node2D` for a Tiled map or world. What sightcull passes over is told in a `SightcullWarning`.
        """
        # Here, because generated scenes need no reader.
        from sightcull.assets.document2d import Document2D
        from sightcull.formats.reading import read_document
        from sightcull.scene.flat.loading import nodes_of

        self._parent_row(parent)
        self._tree.guard.require_main_thread()
        document = read_document(path)
        for warning in document.warnings:
            warnings.warn(f"{os.fspath(path)}: {warning}", SightcullWarning, stacklevel=2)
        if isinstance(document, Document2D):
            root = nodes_of(document)
            attach(self.root if parent is None else parent, root)
            return root
        return self._plant(document, parent)

    def _plant(self, document: Document, parent: Node | None = None) -> Node3D:
        return plant_document(self._tree, document, self._parent_row(parent))

    def step(self, dt: float) -> None:
        """Let `dt` seconds pass: physics ticks, then animators, then `process`, then queued removals.

        The caller becomes the scene's main thread. An exception in a callback ends the step at the next
        barrier, and comes out here.
        """
        self._open_tree()
        self._stepper.step(checks.number(dt, "dt", low=0))

    def cull(
        self,
        camera: Camera2D | Camera3D,
        *,
        size: tuple[int, int] = DEFAULT_SIZE,
        culling: Culling | None = None,
        passive: bool = False,
    ) -> Frame:
        """Take a snapshot of what `camera` sees in a picture of `size` pixels.

        `culling` replaces the scene's for this call. The camera's later `entered` and `exited`, and the
        shadow cache, ignore a `passive` cull: use it for thumbnails and comparisons.
        """
        started = perf_counter()
        tree = self._open_tree()
        if tree.guard.staging_caller() is not None:
            tree.guard.require_main_thread()
        if not isinstance(camera, (Camera2D, Camera3D)):
            raise BadTypeError(f"camera must be a Camera2D or Camera3D, not {checks.describe(camera)}")
        (layers,) = read(camera, fields.LAYERS)
        if camera._sc_home is not tree and not isinstance(camera._sc_home, Draft):
            raise BadValueError(f"{label(camera)} is in another scene")
        size, passive = checks.pixel_size(size), checks.flag(passive, "passive")
        culling = self._culling if culling is None else checks.instance(culling, "culling", Culling)
        request = tuple.__new__(
            Request, (size, layers, culling, passive, self._background, *self._sights.last(camera), started)
        )
        with tree.lock:
            tree.commit()
            if isinstance(camera, Camera2D):
                frame = flat_frame(tree, camera, request)
            else:
                setup = tuple.__new__(
                    Setup, (self._ambient, self._exposure, self._shadow_budget, self._cell_size)
                )
                frame = solid_frame(tree, camera, setup, self._sights, request)
        if not passive:
            self._sights.remember(camera, frame._in_view(), size)
        return frame

    def pick(
        self,
        origin: VectorLike,
        direction: VectorLike | None = None,
        *,
        max_distance: float = math.inf,
        layers: int = fields.ALL_LAYERS,
        tolerance: float = 0.01,
    ) -> picking.Hit | None:
        """The first shown surface that a ray meets, or None.

        Billboards face the ray. Points and lines count as hit within `tolerance` metres. With no `direction`,
        it finds the topmost 2D node at the point `origin` of the world.
        """
        tree, layers = self._open_tree(), columns.checked_layers(layers)
        if not (isinstance(max_distance, float) and max_distance == math.inf):
            max_distance = checks.number(max_distance, "max_distance", low=0)
        radius = checks.number(tolerance, "tolerance", low=0)
        if direction is None:
            return pick_in_world(tree, vec2(origin, "a point to pick with no direction"), layers)
        ray = picking.Ray(
            vec3(origin, "origin"), unit_vector(direction, "direction"), 0, max_distance, radius, 0
        )
        with tree.lock:
            tree.commit()
            tree.index.tend()
            near_ray = batching.batch(tree, tree.index.query(ray.planes())[0], layers, None)
            right, up, _ = ray.axes
            return picking.first_hit(tree, near_ray, ray, right, up)

    def validate(self) -> None:
        """Take in all edits and check every cached bound. It is slow, and raises if it finds a fault."""
        tree = self._open_tree()
        with tree.lock:
            tree.commit()
            tree.index.validate()
            inspection.validate(tree)
            validate_poses(tree)

    def dump(self, node: Node | None = None, *, max_children: int | None = 50) -> str:
        """The tree, or that below `node`, as text: names, the cached 2D bounds, and `*` for a dirty one."""
        tree, row = self._open_tree(), self._parent_row(node, "node")
        limit = None if max_children is None else checks.integer(max_children, "max_children", low=0)
        with tree.lock:
            tree.commit()
            return inspection.dump(tree, row, limit)

    def close(self) -> None:
        """End every node, detached ones too, and free the scene's memory. Its frames can still be drawn.

        During a step, this waits for the step's end.
        """
        self._stepper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce_ex__(self, protocol: object) -> Any:
        raise BadTypeError("a scene cannot be copied or pickled")

    def _open_tree(self) -> Tree:
        if self._tree.closed:
            raise ClosedError("this scene is closed")
        return self._tree

    def _parent_row(self, parent: Node | None, name: str = "parent") -> int:
        tree = self._open_tree()
        if parent is None:
            return ROOT
        checks.instance(parent, name, Node)._sc_home.check()
        if parent._sc_home is not tree:
            raise BadValueError(f"the {name}, {label(parent)}, must be added to this scene first")
        return parent._sc_row
