"""Between pygame's surfaces and arrays."""

import numpy as np
import pygame
from flat_oracle import as_frame

from sightcull.adapters.pygame import draw


def pixels_of(surface):
    """(height, width, 4) bytes. A surface with no alpha is opaque."""
    pixels = np.full((*surface.get_size(), 4), 255, np.uint8)
    pixels[..., :3] = pygame.surfarray.array3d(surface)
    if surface.get_masks()[3]:
        pixels[..., 3] = pygame.surfarray.array_alpha(surface)
    return pixels.swapaxes(0, 1)


def picture(flat):
    return picture_of_frame(as_frame(flat))


def picture_of_frame(frame):
    surface = pygame.Surface(frame._draw_list.size, pygame.SRCALPHA)
    surface.fill((200, 0, 200, 90))  # none of which may stay
    draw(frame, surface)
    return pixels_of(surface)


def noise(rng, width, height, *, opaque=False):
    pixels = rng.integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255 if opaque else rng.choice([0, 40, 128, 255, 255], (height, width))
    return pixels
