"""Random 2D lists, and the pictures of lists."""

import numpy as np
from flat_oracle import as_frame, clips_of, flat_list, paint, quads, triangles

from sightcull._drawlist.flatlist import PATCH, REPEATED
from sightcull.assets.texture import Sampling, Texture

ALONE = 300  # an image this wide and a few texels high shares no sheet


def drawn(renderer, *pieces, **options):
    return renderer.render(as_frame(flat_list(*pieces, **options)))


def noise(random, width, height, *, least_alpha=0):
    return random.integers((0, 0, 0, least_alpha), 256, (height, width, 4), np.uint8)


def random_paint(random, size):
    magnify, minify = random.choice(["nearest", "linear"], 2).tolist()
    between = [None, "nearest", "linear", "linear"][random.integers(4)]
    sampling = Sampling(magnify, minify, between, *random.choice(["clamp", "repeat", "mirror"], 2).tolist())
    # Low contrast, so that a difference of 1/256 texel between two rasterisers stays within rounding.
    return paint(Texture(noise(random, *size) // 2 + 64)._sampled(sampling))


def random_pieces(random, count, size, *, paints, clips=0):
    """Of every form, upright and turned, mirrored, enlarged and shrunk, on and off the pixel grid."""
    rects = np.hstack([random.uniform(0, size, (count, 2)), random.uniform(-24, 24, (count, 2))])
    regions = np.hstack([random.integers(0, 16, (count, 2)), random.integers(1, 64, (count, 2))])
    rects = np.where(random.random((count, 1)) < 0.5, np.rint(rects * 2) / 2, rects)
    rects[:, 2:] = np.where(random.random((count, 1)) < 0.3, regions[:, 2:], rects[:, 2:])
    angles = random.uniform(0, 7, count) * (random.random(count) < 0.5)
    pieces = quads(rects, regions, angle=angles, form=random.choice([PATCH, PATCH, REPEATED], count))
    some = random.random(count) < 0.25
    pieces[some] = triangles(pieces["corners"][some, :3], pieces["uvs"][some] - 9)
    pieces["color"] = noise(random, count, 1, least_alpha=100).view("<u4").ravel()
    pieces["paint"], pieces["clip"] = random.integers(0, paints, count), random.integers(-1, clips, count)
    return pieces


def random_clips(random, count, size):
    sides = random.uniform(0.4, 1.2, (count, 2)) * size
    rects = np.hstack([random.uniform(0.2, 0.8, (count, 2)) * size - sides / 2, sides])
    angles = random.choice([0, 0, np.pi / 2, 0.3, -1, 2.5], count)
    return clips_of(np.rint(rects * 2) / 2, random.integers(-1, np.arange(count)), angle=angles)
