"""The records of a scene's animators, and how they find their nodes."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.node_layout import JOINED, NONE, ROW_MASK, SPATIAL
from sightcull._kernels.rig_layout import CHANNEL, MEMORY, PLAYBACK, PLAYER
from sightcull.assets.clip import PARENT, Target
from sightcull.scene.animation.playback import Playback
from sightcull.scene.animation.repertoire import Library, Repertoire
from sightcull.scene.animation.rigging import GONE, Part, Places
from sightcull.scene.animation.runs import Runs

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_LOST = -1 << 32  # an id that no node has, and that unlike 0 is not looked for


class Players:
    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self.library = Library()
        self.records, self.playbacks = Runs(PLAYER), aligned_zeros(1, PLAYBACK)
        self.channels, self.memories = Runs(CHANNEL), Runs(MEMORY)
        self._searching: set[int] = set()  # those that have missed a name since the last step

    def arrays(self) -> tuple[Any, Any, Any, Any, Any, Any, Any, Any]:
        """In the order that kernels take them."""
        library = self.library
        clips = library.reels.array, library.tracks.array, library.times.array, library.keys.array
        return self.records.array, self.playbacks, *clips, self.channels.array, self.memories.array

    def add(self, part: Part, ids: NDArray[np.int64], place: int) -> NDArray[np.int64]:
        """Add the animator at `place` of each copy. `ids` has a row for each, with a 0 at its end."""
        rows, repertoire = ids[:, place] & ROW_MASK, part.playback.repertoire
        parents = self._tree.links["parent"][rows]
        channels = np.tile(repertoire.unbound_channels(), (len(ids), 1))
        if part.places is not None:
            channels["node"] = np.where(part.places == GONE, _LOST, ids[:, part.places])
        else:  # all copies are alike, so one search does for all
            channels["node"] = found = self._find(repertoire, int(parents[0]))
            if place:
                channels["node"] = ids[:, Places(ids[0]).of(found)]
        if part.held is not None:
            channels["held"] = part.held
        numbers = self.records.take(1, len(ids))
        if not channels["node"].all():
            self._searching.update(numbers.tolist())
        self.playbacks = with_room(self.playbacks, self.records.used)
        self.playbacks[numbers] = part.playback[1:-1]
        players = self.records.array
        players["row"][numbers], players["searched"][numbers] = rows, self._tree.counters[JOINED]
        players["below"][numbers] = np.where(parents == NONE, NONE, self._tree.ids_of(parents))
        self._equip(numbers, repertoire, channels)
        if part.held is not None and part.memories is not None and part.held.any():  # else none is read
            self.memories.fill(players["first_memory"][numbers], part.memories)
        return numbers

    def _equip(self, numbers: Any, repertoire: Repertoire, channels: NDArray[np.void]) -> None:
        players, number = self.records.array, self.library.acquire(repertoire, len(numbers))
        players["repertoire"][numbers], players["channels"][numbers] = number, channels.shape[1]
        players["first_reel"][numbers] = self.library.first_reels[number]
        players["first_channel"][numbers] = self.channels.add_each(channels)
        players["first_memory"][numbers] = self.memories.take(channels.shape[1], len(numbers))

    def _unequip(self, players: NDArray[np.void]) -> None:
        self.library.release_all(players["repertoire"])
        self.channels.give_back_each(players["first_channel"], players["channels"])
        self.memories.give_back_each(players["first_memory"], players["channels"])

    def remove(self, numbers: NDArray[np.int32]) -> None:
        self._searching.difference_update(numbers.tolist())
        self._unequip(self.records.array[numbers])
        self.records.array[numbers] = np.zeros((), PLAYER)
        self.records.give_back_each(numbers, np.ones_like(numbers))

    def playback(self, number: int) -> Playback:
        repertoire = self.library.items[self.records.array["repertoire"][number]]
        return tuple.__new__(Playback, (repertoire, *self.playbacks.item(number), False))

    def _channels_of(self, player: Any) -> NDArray[np.void]:
        return self.channels.array[player["first_channel"] :][: player["channels"]]

    def nodes_of(self, number: int) -> NDArray[np.int64]:
        return self._channels_of(self.records.array[number])["node"]

    def part(self, number: int, subtree: Places) -> Part:
        """An animator as a part of a subtree."""
        player, playback = self.records.array[number], self.playback(number)
        if player["row"] == subtree.ids[0] & ROW_MASK:  # its parent stays behind
            return Part(playback)
        channels, memories = self._channels_of(player), self.memories.array[player["first_memory"] :]
        places = subtree.of(channels["node"])
        places[(places == NONE) & (channels["node"] != 0)] = GONE
        return Part(playback, places, channels["held"] & (places >= 0), memories[: len(channels)].copy())

    def give_clips(self, number: int, repertoire: Repertoire) -> None:
        """For an animator that holds no value. Names that it has found already keep their nodes."""
        old = self.records.array[[number]]
        pairs = zip(self.playback(number).repertoire.channels, self.nodes_of(number), strict=True)
        known, channels = {channel.target: node for channel, node in pairs}, repertoire.unbound_channels()
        channels["node"] = [known.get(channel.target, 0) for channel in repertoire.channels]
        self._equip([number], repertoire, channels[None])
        self._unequip(old)
        self.records.array["searched"][number] = NONE

    def bind(self, number: int) -> bool:
        """Look for the names that are missing, or for all below a new parent. True if any node changes."""
        tree, player = self._tree, self.records.array[number]
        if player["searched"] == tree.counters[JOINED]:
            return False
        parent, channels = int(tree.links["parent"][player["row"]]), self._channels_of(player)
        if parent == NONE:
            return False
        repertoire = self.library.items[player["repertoire"]]
        wanted = (channels["node"] == 0) | (player["below"] != tree.id_of(parent))
        if repertoire.replaceable.any():
            wanted |= repertoire.replaceable & ~tree.are_alive(channels["node"])
        player["searched"], player["below"] = tree.counters[JOINED], tree.id_of(parent)
        if not wanted.any():
            return False
        found = self._find(repertoire, parent)
        changed = wanted & (found != channels["node"])
        channels["node"][changed], channels["held"][changed] = found[changed], False
        if not channels["node"].all():
            self._searching.add(number)
        return bool(changed.any())

    def bind_late(self) -> bool:
        """Nodes often arrive just after their animator, so each search that missed is made once more."""
        if not self._searching:
            return False
        changes = [self.bind(number) for number in list(self._searching)]
        self._searching.clear()
        return any(changes)

    def _find(self, repertoire: Repertoire, parent: int) -> NDArray[np.int64]:
        """The id of each channel's node, or 0."""
        tree, found = self._tree, dict[Target, int]()
        if parent != NONE and repertoire.channels:
            names, seen = {channel.target.name for channel in repertoire.channels}, defaultdict[str, int](int)

            def wanted(kind: Any, name: str) -> bool:
                return name in names and bool(kind._sc_kind & SPATIAL)

            for node_id in tree.search(parent, wanted).tolist():
                name = tree.name_at(node_id & ROW_MASK)
                found[Target(name, seen[name])] = node_id
                seen[name] += 1
            if tree.authored["kind"][parent] & SPATIAL:
                found[PARENT] = tree.id_of(parent)
        return np.array([found.get(channel.target, 0) for channel in repertoire.channels], np.int64)
