"""Between straight RGBA and the premultiplied words that the rasteriser works on, and mipmaps of those."""

from sightcull._kernels.arrays import int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.raster_layout import PixelsIn, Words

_EVEN = 0x00FF00FF


@helper
def premultiplied(red: int, green: int, blue: int, alpha: int) -> int:
    return alpha << 24 | _times(red, alpha) << 16 | _times(green, alpha) << 8 | _times(blue, alpha)


@helper
def premultiplied_color(color: int) -> int:
    """From the colour of a piece."""
    return premultiplied(color & 255, color >> 8 & 255, color >> 16 & 255, color >> 24)


@helper
def _times(channel: int, alpha: int) -> int:
    product = channel * alpha + 128
    return product + (product >> 8) >> 8


@helper
def level_start(width: int, height: int, level: int) -> int:
    start = 0
    for above in range(level):
        start += max(width >> above, 1) * max(height >> above, 1)
    return start


@kernel
def write_texels(texels: Words, width: int, pixels: PixelsIn, left: int, top: int) -> None:
    for y in range(pixels.shape[0]):
        row, given = texels[(top + y) * width + left :], pixels[y]
        for x in range(pixels.shape[1]):
            red, green, blue = int64(given[x, 0]), int64(given[x, 1]), int64(given[x, 2])
            row[x] = premultiplied(red, green, blue, int64(given[x, 3]))


@kernel
def update_mipmaps(
    texels: Words, width: int, height: int, left: int, top: int, right: int, bottom: int
) -> None:
    """Make again what depends on a box of the full-size level. At an odd edge, 3 texels make 1."""
    above = 0
    while width > 1 or height > 1:
        start, columns, rows = above + width * height, max(width >> 1, 1), max(height >> 1, 1)
        left, right = min(left >> 1, columns - 1), min(right + 1 >> 1, columns)
        top, bottom = min(top >> 1, rows - 1), min(bottom + 1 >> 1, rows)
        for y in range(top, bottom):
            down = 2 if y < rows - 1 else height - 2 * y
            for x in range(left, right):
                across = 2 if x < columns - 1 else width - 2 * x
                first = above + 2 * (y * width + x)
                # With constants, the usual case needs no loop and no division.
                usual = across == 2 and down == 2
                mean = (
                    _mean(texels, first, width, 2, 2) if usual else _mean(texels, first, width, across, down)
                )
                texels[start + y * columns + x] = mean
        above, width, height = start, columns, rows


@helper
def _mean(texels: Words, first: int, width: int, across: int, down: int) -> int:
    sums, count, mean = 0, across * down, 0  # `sums` has 16 bits for each channel
    for y in range(down):
        for x in range(across):
            word = int64(texels[first + y * width + x])
            sums += word & _EVEN | (word >> 8 & _EVEN) << 32
    for place, shift in ((0, 0), (16, 16), (32, 8), (48, 24)):
        mean |= ((sums >> place & 0xFFFF) + count // 2) // count << shift
    return mean


@kernel
def straighten(words: Words) -> None:
    """Undo premultiplying, and keep the order of the channels."""
    for at in range(len(words)):
        word = int64(words[at])
        alpha = word >> 24
        if 0 < alpha < 255:
            scale, straight = (255 << 16) // alpha, alpha << 24
            for shift in (0, 8, 16):
                straight |= (word >> shift & 255) * scale + (1 << 15) >> 16 << shift
            words[at] = straight
