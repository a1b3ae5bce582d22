"""The document of a map: the world's meshes, and a node for each entity."""

import math
import re

import numpy as np

from sightcull.assets.document import Document
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.partition import Partition
from sightcull.errors import FormatError
from sightcull.formats.bsp.entities import Entity, numbers_in
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.lumps import Lumps
from sightcull.formats.bsp.models import Models
from sightcull.formats.bsp.space import METRES, facing, turned
from sightcull.formats.wording import quoted
from sightcull.geometry.viewpoint import Lens

# The first kind that a map has gives it its first camera.
_SPAWNS = ("info_player_start", "info_player_deathmatch", "info_player_coop", "info_player_start2")
_TEAM_SPAWN = re.compile(r"team_ctf_(red|blue)(player|spawn)|info_player_team[12]")
_EYE_HEIGHTS = {1: 22, 2: 22, 3: 26}  # units above a spawn point, by game
_LENS = Lens(fov_y=2 * math.atan(3 / 4), ortho_height=None, near=0.1, far=4096.0)  # 90 degrees wide at 4:3
_INVISIBLE = ("trigger_", "func_areaportal", "func_ladder")
_UP, _DOWN = -1, -2  # as an "angle", except that of a player
_UNTURNED = (0.0, 0.0, 0.0, 1.0)
_BYTES_PER_NODE = 1000


class Nodes:
    def __init__(self, lumps: Lumps, models: Models, game: Game) -> None:
        self._lumps, self._models, self._game = lumps, models, game
        self._rows: list[tuple[str, int, list[float], tuple[float, ...], int]] = []
        self._looks: list[tuple[Mesh, Material]] = []
        self._cameras: dict[int, Lens] = {}
        self._attributes: dict[int, dict[str, object]] = {}
        self._hidden: list[int] = []
        self._skies: list[int] = []

    def document(self, name: str, entities: list[Entity], partition: Partition | None) -> Document:
        world, *others = entities or [{}]
        others.sort(key=_spawn_rank)
        models = [self._inline_model(entity) for entity in others]
        count = sum(
            1 + len(self._models.parts.get(-1 if each is None else each, ())) for each in (0, *models)
        )
        self._game.allowance.add_nodes(count, "its entities and meshes")
        self._game.allowance.spend(_BYTES_PER_NODE * count, f"{count:,} nodes")
        self._describe(self._add(name, -1), world)
        self._add_parts(0, 0, 1.0, is_drawn=True)
        for entity, model in zip(others, models, strict=True):
            self._add_entity(entity, model)
        names, parents, positions, rotations, model_of = zip(*self._rows, strict=True)
        return Document(
            format=self._lumps.version.name,
            names=list(names),
            parents=np.array(parents, np.int32),
            positions=turned(np.array(positions, np.float64)) * METRES,
            rotations=np.array(rotations),
            scales=np.ones((len(names), 3)),
            model_of=np.array(model_of, np.int32),
            models=self._looks,
            cameras=self._cameras,
            warnings=self._game.warnings.lines(),
            partition=partition,
            attributes=self._attributes,
            hidden=self._hidden,
            shadowless=self._skies,
        )

    def _add_entity(self, entity: Entity, model: int | None) -> None:
        kind = entity.get("classname", "")
        origin = numbers_in(entity, "origin", 3, self._game) or [0, 0, 0]
        is_spawn = _spawn_rank(entity) <= len(_SPAWNS)
        if is_spawn:
            origin[2] += _EYE_HEIGHTS[self._lumps.version.game]
        # The "angle" of a door is the way that it slides.
        rotation = self._rotation(entity, is_spawn) if model is None else _UNTURNED
        node = self._add(entity.get("targetname") or kind, 0, origin, rotation)
        self._describe(node, entity)
        if is_spawn:
            self._cameras[node] = _LENS
        if model is not None:
            (alpha,) = numbers_in(entity, "alpha", 1, self._game) or [1.0]
            self._add_parts(
                node, model, alpha if alpha > 0 else 1.0, is_drawn=not kind.lower().startswith(_INVISIBLE)
            )

    def _inline_model(self, entity: Entity) -> int | None:
        name, count = entity.get("model", ""), len(self._lumps["models"])
        if not name.startswith("*"):
            return None
        if not re.fullmatch(r"\*[0-9]{1,9}", name) or int(name[1:]) >= count:
            kind = quoted(entity.get("classname", ""))
            raise FormatError(
                f"the entity {kind} refers to model {quoted(name)}, but there are {count} models"
            )
        return int(name[1:]) or None

    def _rotation(self, entity: Entity, is_spawn: bool) -> tuple[float, ...]:
        if angles := numbers_in(entity, "angles", 3, self._game):
            return facing(*angles)
        (yaw,) = numbers_in(entity, "angle", 1, self._game) or [0.0]
        if yaw in (_UP, _DOWN) and not is_spawn:
            return facing(-90 if yaw == _UP else 90, 0, 0)
        return facing(0, yaw, 0)

    def _add_parts(self, parent: int, model: int, opacity: float, *, is_drawn: bool) -> None:
        for mesh, finish, page in self._models.parts.get(model, []):
            node = self._add(finish.name, parent, look=len(self._looks))
            self._looks.append((mesh, self._models.material(finish.faded(opacity), page)))
            if finish.hidden or not is_drawn:
                self._hidden.append(node)
            if finish.sky:
                self._skies.append(node)

    def _add(
        self,
        name: str,
        parent: int,
        origin: list[float] | None = None,
        rotation: tuple[float, ...] = _UNTURNED,
        look: int = -1,
    ) -> int:
        self._rows.append((name, parent, origin or [0, 0, 0], rotation, look))
        return len(self._rows) - 1

    def _describe(self, node: int, entity: Entity) -> None:
        self._attributes[node] = {"class_name": entity.get("classname", ""), "properties": entity}


def _spawn_rank(entity: Entity) -> int:
    """Spawn points by kind, then those of teams, then all that is no spawn point."""
    kind = entity.get("classname", "").lower()
    return _SPAWNS.index(kind) if kind in _SPAWNS else len(_SPAWNS) + (not _TEAM_SPAWN.fullmatch(kind))
