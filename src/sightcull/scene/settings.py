"""A scene's settings. Each can change between any two frames."""

from typing import TYPE_CHECKING

from sightcull._machine import usable_cores, usable_ram
from sightcull.geometry import checks
from sightcull.geometry.color import ColorLike, rgba
from sightcull.geometry.vectors import Vector
from sightcull.lod.budget import budget_for
from sightcull.scene.culling import Culling
from sightcull.scene.stepping.input import Input

if TYPE_CHECKING:
    from sightcull.scene.stepping.stepper import Stepper
    from sightcull.scene.tree import Tree


class Settings:
    _tree: "Tree"
    _stepper: "Stepper"

    @property
    def culling(self) -> Culling:
        """Which stages of culling run."""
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
    def memory_budget(self) -> int:
        """The most bytes for levels of detail. It can be set to text: a size such as "256MB", or "auto"."""
        return self._memory_budget

    @memory_budget.setter
    def memory_budget(self, value: int | str) -> None:
        self._tree.guard.require_main_thread()
        if isinstance(value, str) and value == "auto":
            value = budget_for(usable_ram(), usable_cores())
        self._memory_budget = checks.byte_size(value, "memory_budget")

    @property
    def detail_tolerance(self) -> float:
        """The error, in pixels, at which a level of detail is good enough."""
        return self._detail_tolerance

    @detail_tolerance.setter
    def detail_tolerance(self, value: float) -> None:
        self._tree.guard.require_main_thread()
        self._detail_tolerance = checks.number(value, "detail_tolerance", low=0)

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
