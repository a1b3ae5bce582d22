"""What a renderer sends and keeps."""

import gc

import wgpu

NEXT_TO_NOTHING = 512  # bytes: the camera and the lights


def live(kind):
    """The number of wgpu objects of this kind that exist."""
    gc.collect()
    return wgpu.diagnostics.object_counts.get_dict()[kind]["count"]
