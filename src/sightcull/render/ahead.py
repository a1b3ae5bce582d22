"""Uploading the levels of detail that a scene will soon draw, a slice in each picture."""

from sightcull._drawlist.arrivals import Arrival, Arrivals
from sightcull.render.materials import Materials
from sightcull.render.meshes import Meshes

# A slice is largest after a picture that took the first share of the usual time, and least after the second.
SLICE_BYTES = (6 * 2**20, 2**20)
_SHARES = (0.6, 1.3)
_PICTURES_REMEMBERED = 64
# Making a texture or a buffer, with its mipmaps, takes about as long as sending this much.
_BYTES_A_CALL = 2**18


class Ahead:
    def __init__(self, meshes: Meshes, materials: Materials) -> None:
        self._meshes, self._materials = meshes, materials
        self._last = self._usual = 1.0  # seconds
        self._pictures = self._left = 0

    def note_picture(self, seconds: float) -> None:
        self._pictures += 1
        self._last = seconds
        # The first compiles shaders, so the second starts afresh.
        self._usual += (seconds - self._usual) / min(max(self._pictures - 1, 1), _PICTURES_REMEMBERED)

    def send(self, arrivals: Arrivals) -> None:
        arrivals.mailbox[0] = max(arrivals.mailbox[0], arrivals.number)
        (most, least), (quick, slow) = SLICE_BYTES, _SHARES
        strain = min(max((self._last / self._usual - quick) / (slow - quick), 0), 1)
        self._left = int(most + strain * (least - most))
        for arrival in arrivals.coming:
            if not (arrival.is_uploaded or self._send(arrival)):
                return

    def _send(self, arrival: Arrival) -> bool:
        for mesh, material in arrival.parts:
            if not self._meshes.send_ahead(mesh, self._ration):
                return False
            if material is not None and not self._materials.send_ahead(material, self._ration):
                return False
        for _, material in arrival.parts:
            for image in () if material is None else filter(None, material.images):
                image.drop_decoded()
        arrival.is_uploaded = True
        return True

    def _ration(self, count: int, each: int) -> int:
        """One goes, however large, if anything is left."""
        taken = min(count, max(self._left // each, 1)) if self._left > 0 else 0
        self._left -= taken * each + _BYTES_A_CALL
        return taken
