"""A scene's lights: its suns in a list, and its lamps as records that one kernel places."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.shadows import SHADOW_SIZES
from sightcull._kernels import lamps
from sightcull._kernels.lamp_layout import LAMP, LAMP_SETTING
from sightcull._kernels.shadow_layout import VOLUME
from sightcull.assets.light import Light
from sightcull.geometry.viewpoint import GPU_ROUNDING
from sightcull.scene.lighting.projections import map_bytes

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree


class Placed(NamedTuple):
    states: NDArray[np.int64]  # of all the roll's lamps; the other arrays have those that are kept
    lamps: NDArray[np.void]
    sources: NDArray[np.int64]  # their places in `states`
    settings: NDArray[np.void]
    importance: NDArray[np.float64]  # negative for one that misses the view
    shadow_sizes: tuple[int, ...]
    any_in_tree: bool


class Roll:
    """Lamps are in the order of their rows, which is the order in which their light is summed."""

    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self._settings, self._volume = np.zeros(0, LAMP_SETTING), np.zeros(1, VOLUME)
        self.lamp_ids = np.zeros(0, np.int64)  # frames keep this array, so it is replaced and never changed
        self.sun_rows: set[int] = set()

    def light_at(self, row: int) -> Light | None:
        node = self._tree.lights.get(row)
        return None if node is None else node._sc_light  # type: ignore[attr-defined]

    def take_in(self, rows: set[int]) -> None:
        """These rows have gained or lost a light, or its settings have changed."""
        records = []
        for row in rows:
            light = self.light_at(row)
            self.sun_rows.discard(row)
            if light is not None and light.kind == "sun":
                self.sun_rows.add(row)
            elif light is not None:
                shadow = light.shadow_size * light.shadows, map_bytes(light) * light.shadows
                cone = light.half_angle, light.inner_angle, light.kind == "spot"
                records.append((row, *shadow, light.intensity, light.range, *cone))
        others = self._settings[~np.isin(self._settings["row"], list(rows))]
        settings = np.concatenate([others, np.array(records, LAMP_SETTING)], dtype=LAMP_SETTING)
        settings = settings[settings["row"].argsort()]
        self._settings, self.lamp_ids = settings, self._tree.ids_of(settings["row"].astype(np.int32))

    def place(
        self,
        layers: int,
        exposure: float,
        frustum: NDArray[np.float64],
        eye: tuple[float, ...],
        keeps_all: bool,
    ) -> Placed:
        tree, settings, total = self._tree, self._settings, len(self._settings)
        states, kept = np.empty(total, np.int64), np.empty(total, LAMP)
        sources, importance = np.empty(total, np.int64), np.empty(total)
        view = layers, exposure, GPU_ROUNDING, frustum, np.array(eye, np.float64), keeps_all, self._volume
        count, sizes, any_in_tree = lamps.place(
            tree.authored, tree.resolved, settings, *view, states, kept, sources, importance
        )
        kept.resize(count, refcheck=False)
        shadow_sizes = tuple([size for size in SHADOW_SIZES if sizes & size])
        return Placed(
            states,
            kept,
            sources[:count],
            settings[sources[:count]],
            importance[:count],
            shadow_sizes,
            any_in_tree,
        )
