"""Pixels behind a texture, in versions that never change once made."""

import io
import threading
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, Protocol
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import passing_zeros
from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.assets.changes import Changes
from sightcull.assets.patchwork import Patchwork, Region
from sightcull.errors import BadTypeError, BadValueError, FormatError
from sightcull.geometry import checks

# Pillow can start outside programs for some other formats, which a downloaded file must not cause.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")
# One for all images, because a lock in each would stop textures from being pickled. Reading needs none.
_updating = threading.Lock()
_PIXELS_AT_ONCE = 2**17


class ImageVersion:
    """An image at one moment. A frame holds these, so later updates do not reach it."""

    __slots__ = (
        "_changes",
        "_make",
        "_patchwork",
        "_translucent_count",
        "encoded",
        "is_streamed",
        "number",
        "size",
    )

    def __init__(self, pixels: NDArray[np.uint8], *, encoded: bytes | None = None) -> None:
        self._patchwork: Patchwork | None = Patchwork(pixels, {})
        self.encoded = encoded  # the file that it came from
        self._make: Callable[[], NDArray[np.uint8]] | None = (
            partial(decode, encoded, any_size=True) if encoded else None
        )
        self._translucent_count: int | None = _count_translucent(pixels)
        self._changes: Changes | None = None  # shared by the versions that patches make of one another
        self.size = (pixels.shape[1], pixels.shape[0])
        self.number = 0
        self.is_streamed = False  # if so, it may soon go again

    @staticmethod
    def made_by(make: Callable[[], NDArray[np.uint8]], size: tuple[int, int]) -> "ImageVersion":
        """One whose pixels are made when they are needed. `make` must give the same each time."""
        new = ImageVersion.__new__(ImageVersion)
        new._patchwork = new._translucent_count = new._changes = new.encoded = None
        new._make, new.size, new.number, new.is_streamed = make, size, 0, False
        return new

    @staticmethod
    def packed(encoded: bytes) -> "ImageVersion":
        """One of whose file only the header has been read. Its pixels will leave no hole in the heap."""
        make = partial(decode, encoded, passing_zeros, any_size=True)
        new = ImageVersion.made_by(make, declared_size(encoded))
        new.encoded = encoded
        return new

    def unpack(self) -> int:
        """Make the pixels, unless that has been done before, and count those that are not opaque."""
        if self._translucent_count is None:
            patchwork = self._patchwork = self._decoded()
            self._translucent_count = _count_translucent(patchwork.base)
        return self._translucent_count

    @property
    def kept_bytes(self) -> int:
        """What it holds once a renderer has its own copy."""
        return 4 * self.size[0] * self.size[1] if self._make is None else len(self.encoded or b"")

    @property
    def translucent(self) -> bool:
        return self.unpack() > 0

    def pixels(self) -> NDArray[np.uint8]:
        """Read-only (height, width, 4) RGBA, top row first. After a patch, the first call copies them all."""
        patchwork = self._decoded()
        if patchwork.tiles:
            patchwork = self._patchwork = Patchwork(patchwork.read(Region(0, 0, *self.size)), {})
        return checks.read_only(patchwork.base)

    def read(self, regions: Iterable[Region]) -> Iterator[NDArray[np.uint8]]:
        """The pixels of each region, at the cost of their own size unless a file has to be decoded."""
        return map(self._decoded().read, regions)

    def _decoded(self) -> Patchwork:
        patchwork = self._patchwork
        if patchwork is None:
            assert self._make is not None
            return Patchwork(self._make(), {})
        return patchwork

    def drop_decoded(self) -> None:
        """Free the pixels, if they can be decoded again."""
        if self._make is not None:
            self._patchwork = None

    def differences(self, number: int) -> list[Region] | None:
        """Regions that hold all that differs from version `number`, or None if that is not known."""
        return None if self._changes is None else self._changes.between(number, self.number)

    def patched(self, pixels: NDArray[np.uint8], x: int, y: int) -> "ImageVersion":
        """The version that follows this one, which must be the newest."""
        height, width = pixels.shape[:2]
        if x + width > self.size[0] or y + height > self.size[1]:
            raise BadValueError(
                f"{width}x{height} pixels at ({x}, {y}) do not fit in a {self.size[0]}x{self.size[1]} texture"
            )
        region, translucent, patchwork = Region(x, y, width, height), self.unpack(), self._decoded()
        covered = _count_translucent(patchwork.read(region)) if translucent else 0
        new = ImageVersion.__new__(ImageVersion)
        new._patchwork, new._make, new.encoded = patchwork.patched(pixels, x, y), None, None
        new._translucent_count = translucent - covered + _count_translucent(pixels)
        new.size, new.number, new.is_streamed = self.size, self.number + 1, False
        new._changes = self._changes = self._changes or Changes(self.size, self.number)
        new._changes.record(region, new.number)
        return new


def _count_translucent(pixels: NDArray[np.uint8]) -> int:
    return int(np.count_nonzero(pixels[..., 3] < 255))


class Watcher(Protocol):
    def push(self, source: Hashable) -> None: ...


class Image:
    """The identity that versions share, and that a renderer keys its copy on."""

    __slots__ = ("__weakref__", "_watchers", "current")

    def __init__(self, first: ImageVersion) -> None:
        self.current = first
        self._watchers: WeakSet[Watcher] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Image, (self.current,)

    def watch(self, watcher: Watcher) -> None:
        """Tell `watcher` of each change of size, for as long as it lives."""
        with _updating:
            if self._watchers is None:
                self._watchers = WeakSet()
            self._watchers.add(watcher)

    def replace(self, pixels: NDArray[np.uint8]) -> None:
        new = ImageVersion(pixels)
        with _updating:
            new.number = self.current.number + 1
            old, self.current = self.current, new
            if self._watchers is not None and new.size != old.size:
                for watcher in self._watchers:
                    watcher.push(self)

    def patch(self, pixels: NDArray[np.uint8], x: int, y: int) -> None:
        with _updating:
            self.current = self.current.patched(pixels, x, y)


def declared_size(encoded: bytes) -> tuple[int, int]:
    """Width and height from an image file's header alone, before any pixel is allocated."""
    with _opened(encoded, any_size=True) as picture:
        return picture.width, picture.height


def decode(
    encoded: bytes, allocate: Callable[[int, Any], NDArray[Any]] = np.empty, *, any_size: bool = False
) -> NDArray[np.uint8]:
    """RGBA pixels from the bytes of an image file.

    `any_size` is for callers with a limit of their own. Pillow's is below a scan's 16384x16384 pixels.
    """
    with _opened(encoded, any_size=any_size) as picture:
        if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            grey = np.asarray(picture)
            pixels = rgba_pixels((grey >> 8).astype(np.uint8))
            if "transparency" in picture.info:
                pixels[grey == picture.info["transparency"], 3] = 0
            return pixels
        width, height = picture.size
        pixels = allocate(4 * width * height, np.uint8).reshape(height, width, 4)
        band = max(_PIXELS_AT_ONCE // width, 1)
        if band < height and _decodes_into(picture, pixels):
            return pixels
        # In bands: that saves two whole copies, and never keeps the GIL from a frame for long.
        for top in range(0, height, band):
            stop_if_cancelled()
            pixels[top : top + band] = picture.crop((0, top, width, min(top + band, height))).convert("RGBA")
        return pixels


def _decodes_into(picture: Any, pixels: NDArray[np.uint8]) -> bool:
    """Pillow clears memory of its own with the GIL held, for up to 50 ms at 4096x4096, unless it has some."""
    from PIL import Image as Pillow

    is_plain = picture.mode in ("RGB", "RGBA") and "transparency" not in picture.info
    if not is_plain or picture.format not in ("JPEG", "PNG"):
        return False
    picture.im = memory = Pillow.frombuffer("RGBA", picture.size, pixels, "raw", "RGBA", 0, 1).im
    picture.load()
    if picture.mode == "RGB":  # which it keeps in four bytes too, the last of them unused
        pixels.view("<u4")[...] |= 0xFF000000
    return picture.im is memory


def _pillow_silenced() -> AbstractContextManager[object]:
    """Its warnings are about metadata that is not used, and about sizes that scans do reach.

    The filters belong to the whole process, so a loading thread must leave them alone.
    """
    on_main_thread = threading.current_thread() is threading.main_thread()
    return warnings.catch_warnings(action="ignore") if on_main_thread else nullcontext()


@contextmanager
def _opened(encoded: bytes, *, any_size: bool) -> Iterator[Any]:
    from PIL import Image as Pillow  # here, because scenes without image files should not wait for it
    from PIL import UnidentifiedImageError

    opener = partial(Pillow.open, io.BytesIO(encoded), formats=_FORMATS)
    try:
        with _pillow_silenced(), _opened_by_plugin(encoded) if any_size else opener() as picture:
            yield picture
    except UnidentifiedImageError:
        raise FormatError(f"the image is damaged or is none of {', '.join(_FORMATS)}") from None
    except Exception as error:  # Pillow's parsers let out almost any type for damaged bytes
        raise FormatError(f"the image cannot be decoded: {error}") from error


def _opened_by_plugin(encoded: bytes) -> Any:
    """Unlike `Image.open`, this does not apply Pillow's limit, which belongs to the whole process."""
    from PIL import Image as Pillow
    from PIL import UnidentifiedImageError

    Pillow.preinit()
    for name in _FORMATS:
        if name not in Pillow.OPEN:
            Pillow.init()
        plugin, accepts = Pillow.OPEN[name]
        if accepts is None or accepts(encoded[:16]) is True:
            with suppress(SyntaxError):  # how a plugin says that the file is not of its kind
                return plugin(io.BytesIO(encoded), "")
    raise UnidentifiedImageError


def rgba_pixels(value: Any) -> NDArray[np.uint8]:
    """A checked RGBA copy of a grey, RGB or RGBA array of bytes, or of floats in 0..1."""
    given = checks.numeric_array(value, "pixels")
    if given.ndim < 2 or given.shape[2:] not in ((), (1,), (3,), (4,)):
        raise BadValueError(
            "pixels must have shape (height, width) or (height, width, channels) with 1, 3 or 4 channels, "
            f"not {given.shape}"
        )
    if given.size == 0:
        raise BadValueError(f"pixels must not be empty, but have shape {given.shape}")
    if given.dtype.kind == "b":
        raise BadTypeError("pixels must be integers in 0..255 or floats in 0..1, not booleans")
    if given.dtype != np.uint8:
        top = 1 if given.dtype.kind == "f" else 255
        if not (given.min() >= 0 and given.max() <= top):
            found = f"{given.min()} to {given.max()}"
            raise BadValueError(f"pixels of type {given.dtype} must be between 0 and {top}, not {found}")
        given = np.rint(given * (255 / top))
    given = np.atleast_3d(given)
    if given.shape[2] == 4:
        return given.astype(np.uint8, order="C")
    pixels = np.full((*given.shape[:2], 4), 255, np.uint8)
    pixels[..., :3] = given
    return pixels
