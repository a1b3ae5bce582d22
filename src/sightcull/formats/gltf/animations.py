"""Animations as clips: which channels apply, to which rows, and under what name."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sightcull.assets.keyframes import Animated, Animation, Track
from sightcull.formats.gltf import schema
from sightcull.formats.gltf.bending import Bending
from sightcull.formats.gltf.source import Source
from sightcull.formats.gltf.support import warn_of_extension
from sightcull.formats.gltf.tracks import Tracks

_PROPERTIES: dict[str | None, Animated] = {
    "translation": "position",
    "rotation": "rotation",
    "scale": "scale",
    "weights": "morph_weights",
}
_BYTES_PER_TRACK, _BYTES_PER_COLUMN = 512, 192  # what a track may cost in a scene, and on its way there


class _Channel(NamedTuple):
    sampler: schema.AnimationSampler
    place: str  # of the sampler
    property: Animated
    width: int
    rows: list[int]


class Animations:
    def __init__(
        self,
        source: Source,
        tracks: Tracks,
        bending: Bending,
        named_rows: Mapping[int, int],
        holders: Mapping[int, int],
    ) -> None:
        """The mappings give each node's outer and inner row, which differ only if it is sheared."""
        self._source = source
        self._tracks = tracks
        self._bending = bending
        self._named_rows = named_rows
        self._holders = holders

    def read(self) -> list[Animation]:
        """Those that move something in the scene."""
        animations = self._source.gltf.animations
        clips = (
            self._clip(animation, name, f"animations[{index}]")
            for index, (animation, name) in enumerate(zip(animations, _unique_names(animations), strict=True))
        )
        return [clip for clip in clips if clip.tracks]

    def _clip(self, animation: schema.Animation, name: str, place: str) -> Animation:
        channels, start = [], 0.0
        for channel in self._channels(animation, place):
            times = self._tracks.times(channel.sampler, 0, channel.place)
            if len(times):
                channels.append(channel)
                start = min(start, float(times[0]))
            else:
                self._source.warnings.add(channel.place, "it has no keys and is left out")
        if start < 0:
            self._source.warnings.add(place, "it has negative times, so it is moved to start at 0")
        nodes: list[int] = []
        tracks: list[Track] = []
        for sampler, sampler_place, property, width, rows in channels:
            size = len(rows) * (_BYTES_PER_TRACK + width * _BYTES_PER_COLUMN)
            self._source.allowance.spend(size, f"{place}: {len(nodes) + len(rows):,} tracks")
            nodes += rows
            tracks += [self._tracks.get(sampler, property, width, abs(start), sampler_place)] * len(rows)
        return Animation(name, tuple(nodes), tuple(tracks))

    def _channels(self, animation: schema.Animation, place: str) -> list[_Channel]:
        """The last channel for each property of each node of the scene."""
        warnings = self._source.warnings
        chosen: dict[tuple[int, Animated], _Channel] = {}
        for order, channel in enumerate(animation.channels):
            node, path, referrer = channel.target.node, channel.target.path, f"{place}.channels[{order}]"
            if path == "pointer":
                warn_of_extension("KHR_animation_pointer", warnings)
            elif node is None or path not in _PROPERTIES:
                warnings.add(referrer, "it has no node or an unknown path, and is left out")
            elif node in self._named_rows:
                property = _PROPERTIES[path]
                if (node, property) in chosen:
                    warnings.add(referrer, "it replaces an earlier channel with the same target")
                if target := self._target(node, property, referrer):
                    sampler_place = f"{place}.samplers[{channel.sampler}]"
                    sampler = animation.samplers[channel.sampler]
                    chosen[node, property] = _Channel(sampler, sampler_place, property, *target)
        return list(chosen.values())

    def _target(self, node: int, property: Animated, referrer: str) -> tuple[int, list[int]] | None:
        """The width of the property and the rows that have it, or None if it cannot be animated."""
        if property == "morph_weights":
            if rows := self._bending.morphed_rows.get(node):
                return len(self._bending.morph_weights[rows[0]]), rows
            fault = "its node has no morph targets, so it is left out"
        elif property == "position" or self._named_rows[node] == self._holders[node]:
            return 4 if property == "rotation" else 3, [self._named_rows[node]]
        else:
            fault = "its node's matrix is sheared and has no rotation or scale to replace, so it is left out"
        self._source.warnings.add(referrer, fault)
        return None


def _unique_names(animations: Sequence[schema.Animation]) -> list[str]:
    """A name that the file gives stays with the first animation that has it."""
    first_with = {animation.name: index for index, animation in reversed(list(enumerate(animations)))}
    taken = set(first_with)
    last_number: dict[str, int] = {}
    names = []
    for index, animation in enumerate(animations):
        name = stem = animation.name or f"animation_{index}"
        if not animation.name or first_with[stem] != index:
            while name in taken:
                last_number[stem] = last_number.get(stem, 1) + 1
                name = f"{stem}_{last_number[stem]}"
            taken.add(name)
        names.append(name)
    return names
