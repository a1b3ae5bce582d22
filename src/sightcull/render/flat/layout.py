"""The record of a piece on the GPU: `Piece` of flat_vertex.wgsl, by word."""

CORNERS = slice(0, 8)  # floats: four X and then four Y, in the viewport's -1..1
SLOPES = slice(8, 12)  # floats: U and V for a step in X, and then in Y
START = slice(12, 14)  # floats: U and V at the anchor, from the base
ANCHOR, BASE, FIRST, STOP, END, CLIP_FIRST, CLIP_STOP = range(14, 21)  # pairs
SPANS, COLOR, LOOK = range(21, 24)
WORDS = 24

STEPS_A_TEXEL = 256  # the unit of SLOPES and START
STEPS_A_LEVEL = 32

# The lowest bits of LOOK say which parts of the shader a piece needs.
FEATURES = ("LINEAR", "MIPMAPS", "WRAPS", "SPANS")
NEEDS_LINEAR, NEEDS_MIPMAPS, NEEDS_WRAPS, NEEDS_SPANS = (1 << bit for bit in range(len(FEATURES)))
NEEDS = (1 << len(FEATURES)) - 1
WRAP_U_SHIFT, WRAP_V_SHIFT, LEVEL_SHIFT, SLOT_SHIFT = 4, 6, 8, 20  # slots count from 1, and 0 is plain white

# As in flat_fragment.wgsl. The sheet of slot n is at binding n.
SPANS_A_ROW = 8192
SPANS_BINDING, SAMPLER_BINDING = 0, 9
