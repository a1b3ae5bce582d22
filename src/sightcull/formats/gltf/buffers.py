"""The bytes of buffers and buffer views, each fetched or unpacked once and only if it is used."""

from sightcull.errors import FormatError, MissingExtraError, MissingFileError
from sightcull.formats.gltf import meshopt
from sightcull.formats.gltf.schema import BufferView, Meshopt
from sightcull.formats.gltf.source import Source, look_up, with_file_name
from sightcull.formats.resources import is_data_uri


class Buffers:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}

    def view(self, index: int, referrer: str) -> memoryview:
        if index not in self._views:
            view = look_up(self._source.gltf.buffer_views, "bufferViews", index, referrer)
            place = f"bufferViews[{index}]"
            packing = view.extensions.khr_meshopt or view.extensions.ext_meshopt
            self._views[index] = self._unpacked(view, packing, place) if packing else self._range(view, place)
        return self._views[index]

    def is_at_hand(self, view: BufferView) -> bool:
        """Whether its bytes need neither a file to be fetched nor unpacking."""
        is_packed = view.extensions.khr_meshopt or view.extensions.ext_meshopt
        return not is_packed and (view.buffer in self._buffers or self._is_embedded(view.buffer))

    def embedded(self) -> dict[int, memoryview]:
        """The GLB chunk, and the data: URIs that have been decoded."""
        given = self._source.embedded
        chunks = {
            at: given[at] for at, each in enumerate(self._source.gltf.buffers) if at in given and not each.uri
        }
        return chunks | {index: each for index, each in self._buffers.items() if self._is_embedded(index)}

    def _is_embedded(self, index: int) -> bool:
        buffers = self._source.gltf.buffers
        return index < len(buffers) and is_data_uri(buffers[index].uri or "data:")

    def _unpacked(self, view: BufferView, packing: Meshopt, place: str) -> memoryview:
        if not meshopt.is_installed():
            return self._fallback(view, place)
        size = packing.count * packing.byte_stride
        if size != view.byte_length:
            raise FormatError(
                f"{place}: meshopt's count times byteStride is {size:,}, not byteLength {view.byte_length:,}"
            )
        packed = self._range(packing, place)
        self._source.allowance.spend(size, f"{place}: {packing.count:,} meshopt elements")
        return meshopt.unpack(packed, packing, place)

    def _fallback(self, view: BufferView, place: str) -> memoryview:
        buffer = look_up(self._source.gltf.buffers, "buffers", view.buffer, f"{place}.buffer")
        lacking = MissingExtraError(
            f'{place}: meshopt compression needs the meshopt extra: pip install "sightcull[meshopt]"'
        )
        if buffer.uri is None and view.buffer not in self._source.embedded:
            raise lacking
        try:
            return self._range(view, place)
        except MissingFileError:  # a fallback is often left behind, as the file is whole without it
            raise lacking from None

    def _range(self, part: BufferView | Meshopt, place: str) -> memoryview:
        content = self._buffer(part.buffer, f"{place}.buffer")
        end = part.byte_offset + part.byte_length
        if end > len(content):
            raise FormatError(
                f"{place}: it ends at byte {end:,}, "
                f"but buffers[{part.buffer}] has {len(content):,} bytes by its byteLength"
            )
        return content[part.byte_offset : end]

    def _buffer(self, index: int, referrer: str) -> memoryview:
        if index not in self._buffers:
            buffer = look_up(self._source.gltf.buffers, "buffers", index, referrer)
            place, uri = f"buffers[{index}]", buffer.uri
            content = memoryview(self._source.fetch(uri, place)) if uri else self._source.embedded.get(index)
            if content is None:
                raise FormatError(f"{place}: it has no uri, and no GLB binary chunk belongs to it")
            if len(content) < buffer.byte_length:
                raise FormatError(
                    f"{with_file_name(place, uri)}: it is cut short, "
                    f"with {len(content):,} of its {buffer.byte_length:,} bytes"
                )
            self._buffers[index] = content[: buffer.byte_length]
        return self._buffers[index]
