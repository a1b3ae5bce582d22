"""A file that is read as one level, on a loading thread beside a program's frames."""

import gc
import sys
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from threading import Event

import numpy as np
import pytest
from formats.builder import SQUARE, image_bytes
from formats.compressing import draco_bytes, draco_model, meshopt_view

from sightcull.assets.cancelling import Cancelled, cancelled_by
from sightcull.assets.content import content_of
from sightcull.formats.level_files import read_level
from sightcull.formats.resources import Folder


@pytest.fixture
def varied(gltf):
    for kind in ("JPEG", "PNG", "WEBP"):
        material = gltf.painted(gltf.image(image_bytes(format=kind)))
        gltf.add("nodes", mesh=gltf.grid(2, material=material, COLOR_0=np.ones((9, 4))))
    gltf.json["nodes"][1]["scale"] = [1, 2, -3]
    draco_model(gltf, draco_bytes())
    gltf.clip(gltf.channel(gltf.skinned_model()))
    gltf.add("nodes", extensions=gltf.light())
    if find_spec("meshoptimizer"):
        from meshoptimizer import encode_vertex_buffer

        view = meshopt_view(gltf, encode_vertex_buffer(np.array(SQUARE[:3], "f4")), 3, 12)
        gltf.model(gltf.declare(3, bufferView=view))
    return gltf


def test_neither_the_file_nor_a_dropped_level_waits_for_the_collector(varied):
    content = varied.glb()
    before = sys.getrefcount(content)
    gc.disable()
    try:
        level = content_of(read_level(content, Folder(varied.folder)))
        assert sys.getrefcount(content) == before
        assert all(image.current._patchwork is None for image in level.images)
        level.unpack()
        owned = [*level.images, *(each for part in level.parts for each in (*part, part[0].positions))]
        references = [weakref.ref(each) for each in owned]
        del level, owned
        assert not any(reference() is not None for reference in references)
    finally:
        gc.enable()


def test_a_loading_thread_leaves_the_filters_of_warnings_alone(varied, monkeypatch):
    content, changes = varied.glb(), []
    with monkeypatch.context() as patch, ThreadPoolExecutor(1) as pool:
        for name in ("catch_warnings", "simplefilter", "filterwarnings", "resetwarnings"):
            patch.setattr(warnings, name, lambda *_, name=name, **__: changes.append(name))
        pool.submit(lambda: content_of(read_level(content, Folder(varied.folder))).unpack()).result()
    assert changes == []


def test_reading_stops_between_primitives_once_it_is_cancelled(gltf):
    signal, fetched = Event(), []

    class Cancelling(Folder):
        def fetch(self, uri):
            signal.set()
            fetched.append(uri)
            return image_bytes()

    materials = [gltf.painted(gltf.add("images", uri=name)) for name in ("first.png", "second.png")]
    gltf.add("nodes", mesh=gltf.mesh(*(gltf.primitive(material=each) for each in materials)))
    with cancelled_by(signal), pytest.raises(Cancelled):
        read_level(gltf.glb(), Cancelling(gltf.folder))
    assert fetched == ["first.png"]
