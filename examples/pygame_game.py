"""Walk through 300,000 trees and gather coins. Arrow keys walk, the wheel zooms."""

import numpy as np
import pygame

import sightcull as sc
from sightcull.adapters.pygame import draw


def texture_of(surface):
    pixels = np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8)
    return sc.Texture(pixels.reshape(surface.get_height(), surface.get_width(), 4), filter="nearest")


def drawn(size, *ellipses):
    surface = pygame.Surface(size, pygame.SRCALPHA)
    for color, rect in ellipses:
        pygame.draw.ellipse(surface, color, rect)
    return texture_of(surface)


class Game:
    def __init__(self, trees=300_000):
        rng = np.random.default_rng(0)
        reach = 25 * trees**0.5
        self.scene, self.score = sc.Scene(), 0

        grass = sc.Texture((0.35, 0.6, 0.3) * rng.uniform(0.95, 1.05, (32, 32, 1)), filter="nearest")
        self.scene.add(sc.Sprite(grass, repeat=True))
        things = self.scene.add(sc.Node2D(y_sort=True))  # so that what stands lower is in front

        shadow = ((0, 0, 0, 70), (2, 33, 20, 7))
        tree = drawn((24, 40), shadow, ("tan4", (10, 20, 5, 18)), ("darkgreen", (0, 0, 24, 28)))
        places = rng.uniform(-reach, reach, (trees, 2))
        self.scene.add_many(sc.Sprite(tree, pivot=(0.5, 0.9)), positions=places, parent=things)

        spin = [drawn((8, 8), ("gold", (inset, 0, 8 - 2 * inset, 8))) for inset in (0, 1, 3, 1)]
        places = rng.uniform(-reach, reach, (trees // 5, 2))
        self.scene.add_many(sc.Sprite(regions=spin, fps=8, name="coin"), positions=places, parent=things)

        hero = drawn((10, 18), ("royalblue", (0, 6, 10, 12)), ("wheat", (1, 0, 8, 8)))
        self.player = things.add(sc.Sprite(hero, pivot=(0.5, 1)))
        self.camera = self.player.add(sc.Camera2D(zoom=2))

    def play(self, screen, direction, dt):
        self.player.position += sc.Vec2(*direction) * 120 * dt
        self.scene.step(dt)
        frame = self.scene.cull(self.camera, size=screen.get_size())
        draw(frame, screen)

        # Only what is in view can be near the player.
        distances = np.linalg.norm(frame.visible.world_positions - self.player.position, axis=1)
        for node in frame.visible[distances < 12]:
            if node.name == "coin":
                node.remove()
                self.score += 1
        return frame


def main():
    pygame.init()
    screen = pygame.display.set_mode((960, 540), pygame.RESIZABLE)
    game, clock, font = Game(), pygame.Clock(), pygame.Font(None, 28)
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.MOUSEWHEEL:
                game.camera.zoom = pygame.math.clamp(game.camera.zoom * 1.1**event.y, 0.25, 8)
        keys = pygame.key.get_pressed()
        direction = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_DOWN] - keys[pygame.K_UP]
        frame = game.play(screen, direction, clock.tick(60) / 1000)
        text = f"{game.score} coins   {frame.stats.drawn} of {frame.stats.nodes} nodes drawn"
        screen.blit(font.render(text, True, "white"), (10, 10))
        pygame.display.flip()


if __name__ == "__main__":
    main()
