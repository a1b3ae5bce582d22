from types import SimpleNamespace

import pytest
from lod.stand_ins import add, settle

from sightcull.lod import heap


@pytest.mark.parametrize("is_tuned", [False, True])
def test_the_heap_is_trimmed_after_loads_and_then_left_as_usual(scene, camera, monkeypatch, is_tuned):
    trims, settings = [], []
    library = SimpleNamespace(malloc_trim=trims.append, mallopt=lambda *setting: settings.append(setting))
    monkeypatch.setattr(heap, "_gnu_library", lambda: library)
    monkeypatch.setattr(heap, "_AT_REST", 1000)
    monkeypatch.setattr(heap.os, "environ", {"MALLOC_TRIM_THRESHOLD_": "1"} if is_tuned else {})
    add(scene, (0, 0, -3))
    settle(scene, camera)
    counts = [len(trims) for _ in range(30) if scene.cull(camera)]
    assert 0 < counts[10] == counts[-1]
    thresholds = [size for name, size in settings if name == heap._M_TRIM_THRESHOLD]
    assert thresholds == ([] if is_tuned else [heap._TIGHT, heap._USUAL])
