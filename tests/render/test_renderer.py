import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from render.lists import BLUE, RED, WHITE, frame, group, head_on, lights, quad_with, records, sun
from render.processes import run

from sightcull.assets.material import Material
from sightcull.assets.texture import Texture
from sightcull.errors import BadTypeError, BadValueError, ClosedError, GpuError
from sightcull.render.device import preference
from sightcull.render.renderer import Renderer


@pytest.mark.parametrize("size", [(1, 1), (641, 359), (64, 3), (2, 700)])
def test_a_picture_of_any_size_has_its_top_row_first(renderer, size):
    top = group(None, records((0, 0.49, 0), scale=(999, 1, 1), color=RED))
    pixels = renderer.render(frame(top, view=head_on(size), background=BLUE))
    assert (pixels.shape, pixels.dtype) == ((size[1], size[0], 4), np.uint8)
    red_rows = round(0.51 * size[1])
    assert (pixels[:red_rows] == RED).all()
    assert (pixels[red_rows:] == BLUE).all()


def test_each_picture_is_a_new_writable_array(renderer):
    first = renderer.render(frame(view=head_on((64, 2)), background=RED))
    second = renderer.render(frame(view=head_on((64, 2)), background=BLUE))
    second[:] = 0
    assert (first == RED).all()
    assert first.flags.c_contiguous


def test_stats_describe_the_last_picture_and_cannot_be_changed(renderer):
    assert renderer.stats.draw_calls == 0
    renderer.render(frame(group(), group(None, records(np.zeros((9, 3))))))
    stats = renderer.stats
    renderer.render(frame())
    assert (stats.draw_calls, stats.shadow_passes, stats.shadow_casters, stats.occlusion_queries) == (
        2,
        0,
        0,
        0,
    )
    assert list(stats.ms) == ["upload", "record", "draw"]
    with pytest.raises(AttributeError):
        stats.draw_calls = 1
    with pytest.raises(TypeError):
        stats.ms["draw"] = 0


def test_the_variable_picks_the_back_end(renderer, backend):
    assert renderer.adapter.endswith({"vulkan": " on Vulkan", "gl": " on OpenGL"}[backend])


def test_an_unknown_back_end_is_refused_with_the_choices(monkeypatch):
    monkeypatch.setenv("SIGHTCULL_BACKEND", "glide")
    with pytest.raises(BadValueError, match="SIGHTCULL_BACKEND must be one of 'vulkan', 'gl'.*'glide'"):
        Renderer()


def test_real_gpus_come_before_software_and_then_gl_comes_last():
    best_first = [
        ("DiscreteGPU", "Vulkan"),
        ("IntegratedGPU", "Metal"),
        ("Unknown", "OpenGL"),
        ("CPU", "Vulkan"),
        ("CPU", "OpenGL"),
    ]
    adapters = [SimpleNamespace(info={"adapter_type": kind, "backend_type": api}) for kind, api in best_first]
    ranks = [preference(adapter) for adapter in adapters]
    assert ranks == sorted(set(ranks))


@pytest.mark.parametrize("wrong", [None, "frame", SimpleNamespace(_draw_list=3)])
def test_only_a_frame_can_be_drawn(renderer, wrong):
    for draw in (renderer.render, renderer.present):
        with pytest.raises(BadTypeError, match="frame must be a Frame"):
            draw(wrong)


@pytest.mark.parametrize("option", ["canvas", "antialias"])
def test_a_wrong_option_is_named(option):
    with pytest.raises(BadTypeError, match=f"{option} must be"):
        Renderer(**{option: "yes"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": head_on((1_000_000, 2))}, "1000000x2 is too large.*at most"),
        ({"lighting": lights(*[sun((0, 1, 0))] * 3000)}, "at most 2042 suns, not 3000"),
    ],
)
def test_a_frame_beyond_the_limits_is_refused_and_the_renderer_still_works(renderer, options, message):
    with pytest.raises(GpuError, match=message):
        renderer.render(frame(group(), **options))
    assert (renderer.render(frame(group())) == WHITE).all()


def test_a_refusal_by_wgpu_is_a_gpu_error_and_the_device_survives(renderer, monkeypatch):
    shown = frame(group(Material(unlit=True, texture=Texture([[RED]]))), view=head_on((1_000_000, 1)))
    with monkeypatch.context() as patch, Renderer() as doomed:
        patch.setattr(renderer._driver.gpu, "max_texture_size", 1 << 30)
        for each in (doomed, renderer):
            with pytest.raises(GpuError, match="the graphics device failed"):
                each.render(shown)
    del shown  # its texture is freed with an upload still waiting
    assert (renderer.render(frame(group())) == WHITE).all()


def test_a_closed_renderer_refuses_to_draw(backend):
    with Renderer() as renderer:
        renderer.render(frame(group()))
    renderer.close()
    assert renderer.stats.draw_calls == 1
    for draw in (renderer.render, renderer.present):
        with pytest.raises(ClosedError, match="closed"):
            draw(frame())


def test_threads_can_share_a_renderer_or_have_their_own(renderer):
    def work(thread):
        with Renderer() as own:
            for step in range(15):
                color = (thread * 60, step * 16, 7, 255)
                quad = group(Material(unlit=True, texture=Texture([[color]])), mesh=quad_with())
                pixels = (own if step % 2 else renderer).render(frame(quad, view=head_on((4 + thread,) * 2)))
                assert (pixels == color).all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_wgpu_is_imported_on_first_use_and_an_unclosed_renderer_exits_in_silence(backend):
    program = """
        import os, sys
        from render.lists import frame, group
        from sightcull.render.renderer import Renderer
        print("wgpu" in sys.modules)
        renderer, shown = Renderer(), frame(group())
        print(renderer.render(shown).min(), "XDG_RUNTIME_DIR" in os.environ)
        print("sightcull.render.flat.painter" in sys.modules)
    """
    assert run(program, XDG_RUNTIME_DIR=None).split() == ["False", "255", "False", "False"]


def test_a_host_program_can_use_wgpu_too(backend):
    program = """
        import wgpu
        from render.lists import frame, group
        from sightcull.render.renderer import Renderer
        renderer = Renderer()
        device = wgpu.gpu.enumerate_adapters_sync()[-1].request_device_sync()
        buffer = device.create_buffer_with_data(data=b"host", usage="COPY_SRC")
        print(renderer.render(frame(group())).min(), bytes(device.queue.read_buffer(buffer)).decode())
    """
    assert run(program, XDG_RUNTIME_DIR="/nonexistent") == "255 host"


@pytest.mark.skipif(sys.platform != "linux", reason="hides drivers from Linux's loaders")
class TestMissingDrivers:
    PROGRAM = """
        from sightcull.errors import GpuError
        from sightcull.render.renderer import Renderer
        try:
            print(Renderer().adapter)
        except GpuError as error:
            print(error)
    """

    def run_without_vulkan(self, **environment):
        hidden = {"VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent"}
        return run(self.PROGRAM, SIGHTCULL_BACKEND=None, **hidden, **environment)

    @pytest.mark.parametrize("backend", ["gl"], indirect=True)
    def test_gl_is_used_where_vulkan_is_missing(self, backend):
        assert self.run_without_vulkan().endswith(" on OpenGL")

    def test_the_error_says_what_to_install(self):
        message = self.run_without_vulkan(__EGL_VENDOR_LIBRARY_FILENAMES="/nonexistent")
        for part in ("no graphics adapter", "mesa-vulkan-drivers", "libegl1", "Windows", "culling work"):
            assert part in message
