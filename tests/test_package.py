from importlib.metadata import version

from render.processes import run

import sightcull as sc


def test_the_version_is_the_installed_one():
    assert sc.__version__ == version("sightcull")


def test_culling_imports_no_graphics_or_reader_library():
    sc.Scene()  # fills the kernel cache, so that the program prints no progress
    program = """
        import sys, sightcull as sc
        scene = sc.Scene()
        scene.add(sc.Model(sc.box(), position=(0, 0, -5)))
        drawn = scene.cull(sc.Camera3D()).stats.drawn
        print(drawn, sorted({"wgpu", "rendercanvas", "glfw", "PIL", "msgspec", "typer"} & set(sys.modules)))
    """
    assert run(program) == "1 []"
