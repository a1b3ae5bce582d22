"""A map's path to a document."""

from pathlib import Path

import numpy as np

from sightcull.assets.document import Document
from sightcull.formats.access import Access
from sightcull.formats.bsp.entities import parse_entities
from sightcull.formats.bsp.locating import find_map
from sightcull.formats.bsp.lumps import Lumps
from sightcull.formats.bsp.models import Models
from sightcull.formats.bsp.nodes import Nodes
from sightcull.formats.bsp.quake1 import quake1_surfaces
from sightcull.formats.bsp.quake2 import quake2_surfaces
from sightcull.formats.bsp.quake3 import quake3_surfaces
from sightcull.formats.bsp.tree import world_tree


def read_map(path: Path, access: Access) -> Document:
    content, name, game = find_map(path, access)
    with np.errstate(all="ignore"):  # damaged numbers overflow on their way to the checks that name them
        lumps = Lumps(content)
        tree = world_tree(lumps, game.allowance)
        entities = parse_entities(lumps["entities"].tobytes(), game)
        if lumps.version.game == 1:
            surfaces = quake1_surfaces(lumps, entities, f"{name.parent}/{name.stem}.lit", game)
        elif lumps.version.game == 2:
            surfaces = quake2_surfaces(lumps, entities, game)
        else:
            surfaces = quake3_surfaces(lumps, game)
        nodes = Nodes(lumps, Models(surfaces, game.allowance), game)
        return nodes.document(name.stem, entities, tree.partition if tree else None)
