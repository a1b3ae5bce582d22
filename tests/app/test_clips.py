import pytest
from app import pictures

import sightcull as sc
from sightcull.app import session
from sightcull.app.commands import looking

TOURS = [["verify", "--frames", 2, "--size", "8x8"], ["profile", "--frames", 2, "--size", "8x8"], ["view"]]


@pytest.fixture
def actor(gltf):
    """A triangle that rests on the left of the picture. "slide" takes it across in a second."""
    node = gltf.model()
    gltf.clip(gltf.channel(node, values=[(1, 0, 0), (5, 0, 0)]), name="slide")
    gltf.clip(gltf.channel(node, values=[(2, 0, 0), (2, 0, 0)]), name="stand")
    lens = {"xmag": 2, "ymag": 0.5, "znear": 0.1, "zfar": 2}
    gltf.add(
        "nodes", camera=gltf.add("cameras", type="orthographic", orthographic=lens), translation=[2, 0.5, 1]
    )
    return gltf.save()


@pytest.mark.parametrize(
    ("options", "place"),
    [("", 0), ("--steps 30", 0), ("--clip slide", 1), ("--clip slide --steps 30", 3), ("--clip stand", 2)],
)
def test_render_shows_the_rest_pose_unless_a_clip_is_named(sightcull, actor, options, place):
    assert sightcull("render", actor, "-o", "out.png", "--size", "40x10", *options.split()).code == 0
    pixels = pictures.read("out.png")
    assert (pixels != pixels[0, -1]).any(axis=(0, 2)).argmax() == place * 10


@pytest.mark.parametrize("command", TOURS, ids=lambda command: command[0])
@pytest.mark.parametrize(("options", "name"), [([], "slide"), (["--clip", "stand"], "stand")])
def test_the_other_commands_play_the_first_clip_or_the_named_one(
    sightcull, actor, monkeypatch, left_open, command, options, name
):
    opened, open_source = [], session.open_source

    def remember(*arguments, **keywords):
        opened.append(open_source(*arguments, **keywords))
        return opened[0]

    monkeypatch.setattr(session, "open_source", remember)
    monkeypatch.setattr(looking, "show", lambda scene, **options: scene.step(0.1))
    assert sightcull(*command, actor, *options).code == 0
    (animator,) = opened[0].scene.root.find_all(sc.Animator)
    assert (animator.clip.name, animator.playing, animator.loop) == (name, True, True) and animator.time > 0


@pytest.mark.parametrize("command", [*TOURS, ["render", "-o", "out.png"]], ids=lambda command: command[0])
def test_an_unknown_clip_is_refused_with_the_names_of_the_others(sightcull, actor, command):
    told = f"sightcull: {actor}: no clip is named 'fly'; its clips are 'slide', 'stand'\n"
    assert sightcull(*command, actor, "--clip", "fly") == (2, "", told)


def test_a_file_with_no_clips_says_so(sightcull, grid):
    assert sightcull("verify", grid(), "--clip", "fly").err.endswith("no clip is named 'fly'; it has none\n")
