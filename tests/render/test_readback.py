import pytest
from render.costs import live
from render.lists import BLUE, RED, frame

from sightcull.errors import GpuError
from sightcull.render import native, targets


def test_an_interrupted_wait_leaves_nothing_behind(renderer, monkeypatch):
    def interrupt(device, wait):
        native.poll(device, wait=wait)
        raise KeyboardInterrupt

    renderer.render(frame())
    due = renderer._driver.gpu.device._due_callbacks
    before = live("Buffer"), len(due)
    with monkeypatch.context() as broken:
        broken.setattr(targets, "poll", interrupt)
        with pytest.raises(KeyboardInterrupt):
            renderer.render(frame(background=RED))
    assert (renderer.render(frame(background=BLUE)) == BLUE).all()
    assert (live("Buffer"), len(due)) == before


def test_a_picture_that_cannot_be_read_back_is_an_error_and_the_next_one_works(renderer, monkeypatch):
    take = native.Readback.take
    with monkeypatch.context() as broken:
        broken.setattr(
            native.Readback, "take", lambda readback, size, _: take(readback, size, lambda _: None)
        )
        with pytest.raises(GpuError, match="could not be read back"):
            renderer.render(frame(background=RED))
    assert (renderer.render(frame(background=BLUE)) == BLUE).all()
