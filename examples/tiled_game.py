"""Gather the coins on a Tiled map. The arrows or W A S D walk, and Esc ends the game.

    python examples/tiled_game.py [MAP.tmx]

A map of your own needs a tile object named "player". Tiles with the property "solid" block the way, and
objects of the class "Coin" are gathered.
"""

import sys
from pathlib import Path

import sightcull as sc

MEADOW = Path(__file__).parent / "meadow" / "meadow.tmx"
SPEED = 80  # pixels a second
CORNERS = (-5, -5), (5, -5), (-5, 7), (5, 7)  # of the player's body
REACH = 10


class Game(sc.Node):
    def __init__(self, level):
        super().__init__()
        self.player = level.find("player")
        if not isinstance(self.player, sc.Sprite):
            sys.exit('The map needs a tile object named "player".')
        self.tile_layers = level.find_all(sc.TileLayer)
        self.coins = [node for node in level.find_all(sc.Sprite) if node.class_name == "Coin"]
        self.score = 0
        self.label = self.add(
            sc.Label(font_size=28, outline=2, screen_fixed=True, pivot=(0, 0), position=(12, 8))
        )

    def physics_process(self, dt):
        keys = self.scene.input.keys
        x = bool(keys & {"d", "right"}) - bool(keys & {"a", "left"})
        y = bool(keys & {"s", "down"}) - bool(keys & {"w", "up"})
        step = sc.Vec2(x, y).normalized() * SPEED * dt
        for along in (step.x, 0), (0, step.y):  # one axis at a time, to slide along walls
            place = self.player.world_position + along
            if not any(self.is_solid(place + corner) for corner in CORNERS):
                self.player.world_position = place
        if x:
            self.player.flip_x = x < 0

    def is_solid(self, point):
        return any(
            layer.tileset.properties(layer.get_tile(layer.cell_at(point))).get("solid")
            for layer in self.tile_layers
        )

    def process(self, dt):
        if "escape" in self.scene.input.keys_pressed:
            raise SystemExit
        for coin in list(self.coins):
            if (coin.world_position - self.player.world_position).length < REACH:
                self.coins.remove(coin)
                coin.remove()
                self.score += 1
        self.label.text = f"Score: {self.score}" if self.coins else f"All {self.score} coins!"


def build(path=MEADOW):
    scene = sc.Scene()
    level = scene.load(path)
    scene.background = level.background or "#000000"
    game = scene.add(Game(level))
    return scene, game.player.add(sc.Camera2D(zoom=4))  # as a child, the camera follows


if __name__ == "__main__":
    sc.show(*build(*sys.argv[1:]), title="coins", controls=False)
