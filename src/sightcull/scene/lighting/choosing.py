"""Choosing a frame's lights, and which of them get shadow maps."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.lighting import Lighting, Sun
from sightcull._drawlist.shadows import Cascade, LampShadow, ShadowMap, SunShadow
from sightcull._kernels import casters, compiler, lamps, receivers, shadow_faces, shadow_patches
from sightcull._kernels.lamp_layout import DARK, HIDDEN, OCCLUDED, OTHER_LAYER, OUTSIDE, SHINES
from sightcull._store import fields
from sightcull.assets.light import Light
from sightcull.scene.lighting.cache import Key, MapCache
from sightcull.scene.lighting.kinds import Kinds
from sightcull.scene.lighting.outcome import Cut, Outcome, ambient_light, linear, sun, without_lights
from sightcull.scene.lighting.projections import map_bytes, splits, sun_axes
from sightcull.scene.lighting.roll import Placed, Roll
from sightcull.scene.lighting.search import Aim, CascadeAim, LampAim, Receivers, Search
from sightcull.scene.sights import Setup, Viewer

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_EVERYWHERE = np.zeros((0, 4))


class Lights:
    """All of a scene's lighting, as the tree sees it. Making one loads the kernels."""

    def __init__(self, tree: "Tree") -> None:
        compiler.load(casters, lamps, receivers, shadow_faces, shadow_patches)
        self.tree, self.roll, self.kinds, self.cache = tree, Roll(tree), Kinds(tree.looks), MapCache()
        self.edited: set[int] = set()  # rows whose light has come, gone or got other settings
        self.culls = 0
        tree.index.listener = self.cache.journal.note

    def shine(self, setup: Setup, viewer: Viewer, seen: Receivers) -> Outcome:
        """For a committed tree, whose lock the caller holds."""
        if self.edited:
            self.roll.take_in(self.edited)
            lights = {row: self.roll.light_at(row) for row in self.edited}
            self.cache.forget_lights({row for row, light in lights.items() if not (light and light.shadows)})
            self.edited.clear()
        self.kinds.follow_looks()
        self.culls += 1
        if viewer.passive:
            return _Choice(self, setup, viewer, seen).outcome()
        self.cache.begin(viewer.camera, viewer.sights.identities(self.tree))
        outcome = _Choice(self, setup, viewer, seen).outcome()
        self.cache.end(setup.shadow_budget, self.kinds.retired)
        return outcome


class _Choice:
    """One cull's. Suns get the budget first, oldest first, and then lamps by their importance."""

    def __init__(self, lights: Lights, setup: Setup, viewer: Viewer, seen: Receivers) -> None:
        self._tree, self._roll, self._cache = lights.tree, lights.roll, lights.cache
        self._setup, self._viewer = setup, viewer
        self._search = Search(
            lights.tree, lights.kinds, lights.culls, viewer.layers, viewer.culling.hierarchy, seen
        )
        self._room, self._over_budget, self._occluded_shadows = setup.shadow_budget, 0, 0
        self._sun_states: dict[int, int] = {}
        self._cuts: dict[int, list[Cut]] = {}

    def outcome(self) -> Outcome:
        tree, roll, (ambient, exposure, *_) = self._tree, self._roll, self._setup
        viewpoint, layers, culling = self._viewer[2:5]
        rows = sorted(roll.sun_rows, key=tree.links["joined"].__getitem__)
        frustum, placed, occluded = viewpoint.planes(padded=True), None, np.zeros(0, np.bool_)
        wanted = sum([map_bytes(light) for light in map(roll.light_at, rows) if light and light.shadows])
        if len(roll.lamp_ids):
            placed = roll.place(layers, exposure, frustum, viewpoint.eye, not culling.casters)
            occluded = np.zeros(len(placed.lamps), np.bool_)
            if culling.casters:
                self._search.find_occluded(placed.lamps, frustum, occluded)
                placed.states[placed.sources[occluded]] = OCCLUDED
            wanted += int(placed.settings["shadow_bytes"][~occluded].sum())
        self._cache.spare = self._room - wanted
        suns = tuple([each for row in rows for each in self._sun(row)])
        lighting = Lighting(suns, *ambient_light(ambient))
        # A light that is switched off still counts as the user's choice of lighting.
        has_lights, states = any(tree.resolved["in_tree"][row] for row in rows), roll.lamp_ids
        if placed is not None:
            has_lights, states = has_lights or placed.any_in_tree, placed.states
            has_lamps, shadows = (
                bool(states.max() > OTHER_LAYER),
                self._lamp_shadows(placed, occluded, frustum),
            )
            lighting = Lighting(
                *lighting[:3], placed.lamps[~occluded], shadows, has_lamps, placed.shadow_sizes
            )
            if not culling.casters:
                states[states == OUTSIDE] = SHINES
        if not has_lights:
            lighting = without_lights(ambient, viewpoint)
        return Outcome(
            lighting,
            roll.lamp_ids,
            states,
            self._sun_states,
            self._cuts,
            self._over_budget,
            self._occluded_shadows,
        )

    def _fits(self, cost: int, *, counts: bool = True) -> bool:
        fits = cost <= self._room
        self._room -= cost * fits
        self._over_budget += counts and not fits
        return fits

    def _sun(self, row: int) -> list[Sun]:
        tree, light, suns = self._tree, self._roll.light_at(row), []
        assert light is not None
        node = tree.resolved[row]
        if not (node["shown"] and node["layers"] & self._viewer.layers):
            state = OTHER_LAYER if node["shown"] else HIDDEN
        else:
            color = linear(fields.COLOR.read(tree.records, row))
            lux = min(light.intensity * self._setup.exposure, 1e30)
            suns = sun(tree.resolved_world(row)[2::4], tuple([lux * each for each in color]))
            state = SHINES if suns and any(suns[0].illuminance) else DARK
        self._sun_states[tree.id_of(row)] = state
        if state == SHINES and light.shadows and self._fits(map_bytes(light)):
            return [suns[0]._replace(shadow=self._sun_shadow(row, light, suns[0].towards_light))]
        return suns

    def _sun_shadow(self, row: int, light: Light, towards_light: tuple[float, ...]) -> SunShadow:
        camera, _, viewpoint, layers, culling, _ = self._viewer
        axes, cascades, self._cuts[row] = sun_axes(towards_light), [], []
        for number, split in enumerate(splits(light, viewpoint.lens, viewpoint.size)):
            served = self._search.seen_part(viewpoint, split.served) if culling.casters else _EVERYWHERE
            if served is None:
                cascades.append(Cascade(*split.depths, None))
                continue
            aim = CascadeAim(light, split.viewpoint(viewpoint, axes, light.shadow_size), served)
            (shadow_map,) = self._maps(Key(row, layers, camera, number), aim)
            needed = shadow_map is not None and not shadow_map.in_advance
            cascades.append(Cascade(*split.depths, shadow_map if needed else None))
        return SunShadow(light.shadow_size, light.shadow_bias, tuple(cascades))

    def _lamp_shadows(
        self, placed: Placed, occluded: NDArray[np.bool_], frustum: NDArray[np.float64]
    ) -> dict[int, LampShadow]:
        """By place among those that are not occluded. The others use up their share of the budget too."""
        if not placed.shadow_sizes:
            return {}
        costs, rows = placed.settings["shadow_bytes"], placed.settings["row"]
        places = np.flatnonzero(costs)
        places = places[(-placed.importance[places]).argsort(kind="stable")]
        wishes = zip(places.tolist(), rows[places].tolist(), costs[places].tolist(), strict=True)
        shadows, shining = {}, np.count_nonzero(placed.importance[places] >= 0)
        is_occluded, new_places = occluded.tolist(), (np.cumsum(~occluded) - 1).tolist()
        self._occluded_shadows = int(np.count_nonzero(occluded[places]))
        for rank, (place, row, cost) in enumerate(wishes):
            if (
                self._fits(cost, counts=bool(rank < shining and not is_occluded[place]))
                and not is_occluded[place]
            ):
                light, self._cuts[row] = self._roll.light_at(row), []
                assert light is not None
                aim = LampAim(light, placed.lamps, place, frustum)
                faces = tuple(self._maps(Key(row, self._viewer.layers), aim))
                shadows[new_places[place]] = LampShadow(aim.lens, light.shadow_size, light.shadow_bias, faces)
        return shadows

    def _maps(self, key: Key, aim: Aim) -> list[ShadowMap | None]:
        search, tight = self._search, self._viewer.culling.casters
        if tight and not self._viewer.passive:
            maps, cut = self._cache.maps(search, key, aim)
            self._cuts[key.row].append(cut)
            return maps
        haul = search.casters_of(aim, tight=tight)
        self._cuts[key.row].append(Cut(haul, None))
        if self._viewer.passive:
            return self._cache.passing(search, key, aim, haul, tight=tight)
        return self._cache.afresh(search, key, aim, haul)
