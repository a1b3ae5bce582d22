"""A tree of nodes, and the order of a frame."""

import math
import os
import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any, Self, TypeVar

from numpy.typing import ArrayLike

from sightcull._interrupts import shielded
from sightcull._kernels import compiler
from sightcull._kernels.node_layout import NONE, ROOT
from sightcull._machine import usable_cores
from sightcull._store import fields, store
from sightcull.assets.document import Document
from sightcull.cull import box_tree
from sightcull.cull.depth import DepthBuffer
from sightcull.errors import BadTypeError, BadValueError, ClosedError, SightcullWarning, ThreadGuardError
from sightcull.formats.limits import Limits
from sightcull.geometry import checks
from sightcull.geometry.color import ColorLike
from sightcull.geometry.vectors import VectorLike, vec2, vec3
from sightcull.geometry.vectors import direction as unit_vector
from sightcull.geometry.view import DEFAULT_SIZE
from sightcull.scene import batching, columns, picking
from sightcull.scene.animation.checking import validate_poses
from sightcull.scene.attaching import attach
from sightcull.scene.camera import Camera3D
from sightcull.scene.culling import Culling
from sightcull.scene.detail import waiting
from sightcull.scene.draft import Draft
from sightcull.scene.flat import inspection
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.frame import Frame
from sightcull.scene.home import label, read
from sightcull.scene.node import Node
from sightcull.scene.node3d import Node3D
from sightcull.scene.nodes import Nodes
from sightcull.scene.planting import plant_copies, plant_document
from sightcull.scene.screens.showings import Showings
from sightcull.scene.screens.stage import add_insets
from sightcull.scene.setters import load_position_setters
from sightcull.scene.settings import Settings
from sightcull.scene.sights import Setup, Sights
from sightcull.scene.stepping import staging
from sightcull.scene.stepping.stepper import Stepper
from sightcull.scene.tree import Tree
from sightcull.scene.viewing import Request, checked_camera, flat_frame, pick_in_world, solid_frame

N = TypeVar("N", bound=Node)


class Scene(Settings):
    """A tree of nodes that can be stepped and culled. It needs no GPU.

    The first scene of a process loads the compiled kernels. `threads` is the most that a step uses, the
    caller among them: None is one for each core. The other arguments are attributes too.
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        memory_budget: int | str = "auto",
        detail_tolerance: float = 1.0,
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
        compiler.load(
            *store.KERNELS, *box_tree.KERNELS, *batching.KERNELS, *picking.KERNELS, *staging.KERNELS
        )
        load_position_setters()
        self._tree, self._sights = Tree(threads), Sights()
        self._showings = Showings()
        self._inset_depths: DepthBuffer | None = None
        self._stepper = Stepper(self._tree, self._sights)
        self._tree.scene, self._tree.root = self, Node(name="root")
        assert isinstance(self._tree.root._sc_home, Draft)
        self._tree.adopt(self._tree.root._sc_home, NONE)
        self._tree.guard.admit(ROOT)  # so that not even the first edit takes the slow way
        self.culling, self.background, self.ambient, self.paused = culling, background, ambient, paused
        self.exposure, self.shadow_budget, self.cell_size = exposure, shadow_budget, cell_size
        self.memory_budget, self.detail_tolerance = memory_budget, detail_tolerance
        self.physics_rate, self.max_physics_steps = physics_rate, max_physics_steps

    @property
    def root(self) -> Node:
        """The top of the tree."""
        return self._open_tree().root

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

    def load(
        self,
        path: str | os.PathLike[str],
        *,
        parent: Node | None = None,
        allow_network: bool = False,
        timeout: float = 30.0,
        limits: Limits = Limits(),  # noqa: B008  # it is frozen
        progress: Callable[[str, int, int | None], object] | None = None,
    ) -> Any:
        """Add the contents of a file or an http(s) URL, and return the node that holds them.

        That is a `Node3D` for glTF, GLB, a Voyager scene or a Quake map (whose path may run through an
        archive), and a `Node2D` for a Tiled map or world. What sightcull passes over is told in a
        `SightcullWarning`. A local file may refer to URLs only with `allow_network`. `timeout` holds
        for each download, and loading threads call `progress(name, received, total)`.
        """
        # Here, because generated scenes need no reader.
        from sightcull.assets.document2d import Document2D
        from sightcull.formats.reading import read_document
        from sightcull.formats.web_addresses import without_password
        from sightcull.scene.flat.loading import nodes_of

        self._parent_row(parent)
        self._tree.guard.require_main_thread()
        document = read_document(
            path, allow_network=allow_network, timeout=timeout, limits=limits, progress=progress
        )
        for warning in document.warnings:
            warnings.warn(f"{without_password(os.fspath(path))}: {warning}", SightcullWarning, stacklevel=2)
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

        `culling` replaces the scene's for this call. The camera's later `entered` and `exited`, the
        shadow cache and levels of detail ignore a `passive` cull: use it for thumbnails and comparisons.
        """
        started = perf_counter()
        tree = self._open_tree()
        if tree.guard.staging_caller() is not None:
            tree.guard.require_main_thread()
        if not isinstance(camera, (Camera2D, Camera3D)):
            checked_camera(camera)
        (layers,) = read(camera, fields.LAYERS)
        if camera._sc_home is not tree and not isinstance(camera._sc_home, Draft):
            raise BadValueError(f"{label(camera)} is in another scene")
        size, passive = checks.pixel_size(size), checks.flag(passive, "passive")
        culling = self._culling if culling is None else checks.instance(culling, "culling", Culling)
        limits, last = (self._memory_budget, self._detail_tolerance), self._sights.last(camera)
        request = tuple.__new__(
            Request, (size, layers, culling, passive, self._background, *last, started, limits, True, True)
        )
        return self._frame_for(camera, request)

    @shielded
    def _frame_for(self, camera: Camera2D | Camera3D, request: Request) -> Frame:
        tree = self._tree
        with tree.lock:
            if isinstance(camera, Camera2D):
                frame = flat_frame(tree, camera, request)
            else:
                setup = tuple.__new__(
                    Setup, (self._ambient, self._exposure, self._shadow_budget, self._cell_size)
                )
                frame = solid_frame(tree, camera, setup, self._sights, request)
        if not request.passive:
            self._sights.remember(camera, frame._in_view(), request.size)
            if tree.detail is not None:
                waiting.give_warnings(tree, stacklevel=5)
        add_insets(self, frame, request)
        return frame

    def wait_for_detail(
        self,
        camera: Camera2D | Camera3D | None = None,
        *,
        size: tuple[int, int] = DEFAULT_SIZE,
        timeout: float | None = None,
    ) -> bool:
        """Wait until no level of detail is left to load for the active cameras. False if time runs out.

        A `camera` is culled first, for a picture of `size`, which makes it active.
        """
        tree, size = self._open_tree(), checks.pixel_size(size)
        if tree.guard.parallel:  # no level could be shown until the groups have ended
            raise ThreadGuardError("wait_for_detail() cannot be called while threaded groups are running")
        is_endless = timeout is None or checks.is_endless(timeout)
        seconds = math.inf if is_endless else checks.number(timeout, "timeout", low=0)
        look = None if camera is None else lambda: self.cull(camera, size=size).stats.pending_loads
        return waiting.wait_for_detail(tree, (self._memory_budget, self._detail_tolerance), look, seconds)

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
