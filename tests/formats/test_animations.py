import numpy as np
import pytest
from formats.soundness import read
from numpy.testing import assert_allclose, assert_array_equal


def only_track(gltf, *warnings):
    ((_, _, (track,)),) = read(gltf, *warnings).animations
    return track


@pytest.mark.parametrize(("given", "interpolation"), [({}, "linear"), ({"interpolation": "STEP"}, "step")])
@pytest.mark.parametrize(("path", "property"), [("translation", "position"), ("scale", "scale")])
def test_a_channel_is_a_track_of_its_nodes_row(gltf, given, interpolation, path, property):
    gltf.add("nodes", name="child")
    gltf.add("nodes", children=[0])
    gltf.clip(gltf.channel(0, path, np.eye(3), [0.5, 2, 2], **given))
    document = read(gltf)
    ((_, (row,), (track,)),) = document.animations
    assert (document.names[row], *track[:2]) == ("child", property, interpolation)
    assert (track.times.tolist(), track.values.tolist()) == ([0.5, 2, 2], np.eye(3).tolist())


def test_cubic_weights_have_slopes_around_each_keys_values(gltf):
    gltf.clip(
        gltf.channel(gltf.model(targets=[{}, {}]), "weights", np.arange(12), interpolation="CUBICSPLINE")
    )
    assert only_track(gltf).values.tolist() == [[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]


def test_cubic_rotations_become_unit_and_their_slopes_stay(gltf):
    keys = [(0, 0, 0, 0), (0, 3, 0, 4), (5, 0, 0, 0)]
    gltf.clip(gltf.channel(gltf.model(), "rotation", keys, [0], interpolation="CUBICSPLINE"))
    assert_allclose(only_track(gltf).values, [[(0, 0, 0, 0), (0, 0.6, 0, 0.8), (5, 0, 0, 0)]])


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
@pytest.mark.parametrize("normalized", [True, False])
def test_integer_rotations_and_weights_are_fractions(gltf, dtype, normalized):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    node = gltf.model(targets=[{}])
    turns = gltf.accessor([(0, 30, 0, 40), (0, 0, high, 0)], dtype, normalized=normalized)
    weights = gltf.accessor([low, high], dtype, normalized=normalized)
    gltf.clip(gltf.channel(node, "rotation", turns), gltf.channel(node, "weights", weights))
    rotation, morph = read(gltf).animations[0].tracks
    assert_allclose(rotation.values, [(0, 0.6, 0, 0.8), (0, 0, 1, 0)], rtol=1e-6)
    assert morph.values.tolist() == [[max(low, -1)], [1]]


def test_a_rotation_of_length_zero_is_no_rotation(gltf):
    gltf.clip(gltf.channel(gltf.model(), "rotation", [(2, 0, 0, 0), (0, 0, 0, 0)]))
    assert only_track(gltf, "length zero").values.tolist() == [[1, 0, 0, 0], [0, 0, 0, 1]]


def test_an_unknown_interpolation_is_linear(gltf):
    gltf.clip(gltf.channel(gltf.model(), interpolation="BOUNCY"))
    assert only_track(gltf, "samplers[0]: its interpolation is unknown").interpolation == "linear"


def test_tracks_share_what_the_file_shares(gltf):
    node, times, values = gltf.model(), gltf.accessor([0, 1]), gltf.accessor(np.eye(2, 3))
    gltf.clip(gltf.channel(node, "translation", values, times), gltf.channel(node, "scale", values))
    gltf.clip(gltf.channel(node, times=times))
    (first, second), (third,) = (clip.tracks for clip in read(gltf).animations)
    assert first.values is second.values
    assert first.times is third.times


def test_negative_times_move_their_whole_clip_and_no_other(gltf):
    node = gltf.model()
    shared = gltf.channel(node)
    gltf.clip(shared, gltf.channel(node, "scale", times=[-0.5, 3]))
    gltf.clip(shared)
    clips = read(gltf, "animations[0]: it has negative times").animations
    assert [track.times.tolist() for clip in clips for track in clip.tracks] == [[0.5, 1.5], [0, 3.5], [0, 1]]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ([None, "", "Walk"], ["animation_0", "animation_1", "Walk"]),
        (["Walk", "Walk", "Walk_2", "Walk"], ["Walk", "Walk_3", "Walk_2", "Walk_4"]),
        ([None, "animation_0"], ["animation_0_2", "animation_0"]),
    ],
)
def test_clips_get_unique_names_and_keep_those_that_are(gltf, given, names):
    channel = gltf.channel(gltf.model())
    for name in given:
        gltf.clip(channel, name=name)
    assert [clip.name for clip in read(gltf).animations] == names


def test_the_last_channel_for_a_property_is_used(gltf):
    node = gltf.model()
    gltf.clip(gltf.channel(node), gltf.channel(node, values=np.ones((2, 3))))
    assert_array_equal(only_track(gltf, "channels[1]: it replaces").values, 1)


@pytest.mark.parametrize(
    ("channel", "words"),
    [
        ({"node": None}, "channels[0]: it has no node"),
        ({"node": 0, "path": "colour"}, "unknown path"),
        ({"node": 0, "path": None}, "unknown path"),
        ({"node": 0, "path": "weights"}, "no morph targets"),
        ({"node": 0, "times": []}, "samplers[0]: it has no keys"),
    ],
)
def test_a_channel_that_cannot_apply_is_left_out(gltf, channel, words):
    gltf.clip(gltf.channel(**channel), gltf.channel(gltf.model(), "scale"))
    assert only_track(gltf, words).property == "scale"


@pytest.mark.parametrize("declared", [[], ["KHR_animation_pointer"]])
def test_pointers_give_one_warning(gltf, declared):
    gltf.require(*declared)
    gltf.model()
    gltf.clip(*[gltf.channel(None, "pointer")] * 2)
    assert read(gltf, "KHR_animation_pointer: ").animations == []


def test_the_channels_of_other_scenes_are_not_even_read(gltf):
    inside, outside = gltf.model(), gltf.model()
    gltf.add("scenes", nodes=[inside])
    broken = gltf.channel(outside, times=[np.nan])
    gltf.clip(broken)
    gltf.clip(broken, gltf.channel(inside))
    assert [clip[:2] for clip in read(gltf).animations] == [("animation_1", (1,))]


def test_a_sheared_node_moves_by_its_outer_row_and_morphs_by_its_inner_one(gltf):
    node = gltf.model(targets=[{}])
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})
    gltf.json["nodes"][node] |= {"matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "camera": camera}
    gltf.clip(gltf.channel(node), gltf.channel(node, "scale"), gltf.channel(node, "weights", [0, 1]))
    document = read(gltf, "channels[1]: its node's matrix is sheared")
    assert (document.animations[0].nodes, list(document.cameras)) == ((1, 2), [3])


@pytest.mark.parametrize(
    ("channel", "words"),
    [
        ({"times": [1, 0.5]}, "input): times must not fall, but 0.5 follows 1"),
        ({"times": [0, np.nan]}, "input): it holds nan"),
        ({"times": np.eye(2)}, "must be SCALAR"),
        ({"times": [0, 1, 2]}, "output): it has 2 elements, but 3 keys need 1 each"),
        ({"values": [(0, 0, np.inf)] * 2}, "output): it holds inf"),
        ({"interpolation": "CUBICSPLINE"}, "2 keys need 3 each"),
        ({"path": "rotation"}, "must be VEC4"),
        ({"path": "weights", "values": [0, 1, 0]}, "it has 3 elements, but 2 keys need 2 each"),
    ],
)
def test_bad_samplers_are_refused(gltf, refused, channel, words):
    gltf.clip(gltf.channel(gltf.model(targets=[{}, {}]), **channel))
    refused("animations[0].samplers[0]", words)
