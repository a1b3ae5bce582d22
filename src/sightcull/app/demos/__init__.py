"""Generated scenes, which the command line opens as `demo:NAME`."""

from collections.abc import Callable

from sightcull.app.demos import field
from sightcull.app.demos.city import metropolis
from sightcull.app.demos.crowd import park
from sightcull.app.demos.dungeon import vaults
from sightcull.app.demos.gallery import museum
from sightcull.app.demos.lights import town
from sightcull.app.demos.sprites import island
from sightcull.scene.scene import Scene

# Each takes the scene's `threads`.
DEMOS: dict[str, Callable[[int | None], Scene]] = {
    "field": field.build,
    "sprites": island.build,
    "crowd": park.build,
    "lights": town.build,
    "dungeon": vaults.build,
    "gallery": museum.build,
    "city": metropolis.build,
}
