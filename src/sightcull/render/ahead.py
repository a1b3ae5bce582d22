"""Uploading the levels of detail that a scene will soon draw, a slice in each picture."""

from sightcull._drawlist.arrivals import Arrival, Arrivals
from sightcull.render.materials import Materials
from sightcull.render.meshes import Meshes

SLICE_BYTES = 4 * 2**20
# Making a texture or a buffer, with its mipmaps, takes about as long as sending this much.
_BYTES_A_CALL = 2**19


class Slice:
    """What one picture may still send."""

    def __init__(self) -> None:
        self.left = SLICE_BYTES

    def take(self, count: int, each: int) -> int:
        """How many of `count` things of `each` bytes go now. One does, if anything is left."""
        taken = min(count, max(self.left // each, 1)) if self.left > 0 else 0
        self.left -= taken * each + _BYTES_A_CALL
        return taken


def send_ahead(arrivals: Arrivals, meshes: Meshes, materials: Materials) -> None:
    arrivals.mailbox[0], allowed = max(arrivals.mailbox[0], arrivals.number), Slice()
    for arrival in arrivals.coming:
        if not (arrival.is_uploaded or _send(arrival, meshes, materials, allowed)):
            return


def _send(arrival: Arrival, meshes: Meshes, materials: Materials, allowed: Slice) -> bool:
    for mesh, material in arrival.parts:
        if not meshes.send_ahead(mesh, allowed.take):
            return False
        if material is not None and not materials.send_ahead(material, allowed.take):
            return False
    for _, material in arrival.parts:
        for image in () if material is None else filter(None, material.images):
            image.drop_decoded()
    arrival.is_uploaded = True
    return True
