"""Damaged files, taken through to a culled frame. Only a `FormatError` may come out.

A test's rounds are the same in every run. With SIGHTCULL_MUTATIONS=N, Hypothesis then searches through N
more, and shrinks what it finds.
"""

import copy
import math
import os
import random
import warnings

import sightcull as sc
from sightcull.app.cameras import default_camera

SIZE = (64, 36)
# Far above the samples' needs, and low enough that no damage makes a round slow.
LIMITS = sc.Limits(unpacked_size="16MB", nodes=20_000)

NUMBERS = [
    *(-1, 0, 0, 1, 1, 2, 3, 4, 5, 6, 8, 180, 255, 65_536, 2**31, 2**32, 2**53, 2**70, 10**400),
    *(0.5, -0.5, 1e-320, 1e-40, 1e-30, 1e-19, 1e10, 1e19, 3e38, -3e38, 1e308, math.nan, math.inf),
]
EXTREMES = [0, -1, 1e-320, 1e-200, 1e-100, 1e-40, 1e-19, 1e-9, 1e9, 1e19, 1e30, 3e37, -3e37]
OTHERS = [None, True, "", "a\nb\0", "\ud800", "1", "../", [], {}, [0], [[]], [{}]]
# As float32: the largest of each sign, infinity, NaN, the least, and 1e19, whose square is nearly too large.
WORDS = [
    *map(bytes.fromhex, ("ffff7f7f", "ffff7fff", "0000807f", "ffffffff", "01000000", "23c70a5f")),
    bytes(4),
]


def fuzz(attempt, rounds):
    """`attempt(chance)` damages a file with that `random.Random`, and returns whether the file loaded."""
    loaded = 0
    for seed in range(rounds):
        try:
            loaded += attempt(random.Random(seed))
        except Exception as error:
            error.add_note(f"in the round with seed {seed}")
            raise
    assert 0 < loaded < rounds, "the damage must be neither always fatal nor always harmless"
    if more := int(os.environ.get("SIGHTCULL_MUTATIONS", "0")):
        _search(attempt, more)


def _search(attempt, rounds):
    from hypothesis import HealthCheck, given, settings, strategies

    @settings(max_examples=rounds, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(strategies.randoms(use_true_random=False))
    def search(chance):
        attempt(chance)

    search()


def slots(value):
    """Every (container, key) in a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged_tree(tree, chance, words=()):
    """A copy of a JSON value with a few changes, most of which keep the types, so that they get far in.

    `words` are values that mean something in the format.
    """
    tree = copy.deepcopy(tree)
    if not chance.randrange(3):
        _stretch(tree, chance)
        return tree
    for _ in range(chance.randint(1, 3)):
        if not (places := list(slots(tree))):
            break
        holder, key = chance.choice(places)
        kind = chance.randrange(12)
        if kind == 0:
            del holder[key]
        elif kind == 1 and isinstance(holder, list):
            holder.insert(key, copy.deepcopy(holder[key]))
        elif kind == 2:
            holder[key] = copy.deepcopy(chance.choice([*OTHERS, *NUMBERS[:4], *words]))
        elif kind == 3:  # what another part has under the same key
            twins = [other[key] for other, name in places if name == key]
            holder[key] = copy.deepcopy(chance.choice(twins))
        else:
            holder[key] = _alike(holder[key], chance, words)
    return tree


def _stretch(tree, chance):
    """Numbers that are each allowed, and whose products overflow or vanish."""
    places = [(holder, key) for holder, key in slots(tree) if _is_measure(holder[key])]
    for _ in range(chance.randint(1, 6) if places else 0):
        holder, key = chance.choice(places)
        extreme = chance.choice(EXTREMES)
        if isinstance(holder[key], list):
            holder[key] = [each * extreme if chance.randrange(4) else each for each in holder[key]]
        else:
            holder[key] = extreme


def _is_measure(value):
    if isinstance(value, list):
        return len(value) in (3, 4, 16) and all(isinstance(item, int | float) for item in value)
    return isinstance(value, float)


def _alike(value, chance, words):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int) and chance.randrange(2):
        return value + chance.choice([-1, 1, 2, -value])
    if isinstance(value, int | float):
        return chance.choice(NUMBERS)
    if isinstance(value, str):
        return copy.deepcopy(chance.choice([*words, value.upper(), value[:-1], value * 2]))
    if isinstance(value, list) and all(isinstance(item, int | float) for item in value):
        return [chance.choice(NUMBERS)] * len(value)
    if isinstance(value, dict | list) and value:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = _alike(value[key], chance, words)
    return value


def damaged_bytes(content, chance, start=0, stop=None):
    """A copy with a few bytes or aligned words changed between `start` and `stop`. Now and then it is cut."""
    content, stop = bytearray(content), len(content) if stop is None else stop
    for _ in range(chance.randint(1, 4)):
        place = chance.randrange(start, stop)
        if chance.randrange(2):
            content[place] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        else:
            place -= place % 4
            content[place : place + 4] = chance.choice(WORDS)[: len(content) - place]
    return bytes(content if chance.randrange(40) else content[: chance.randrange(start, stop)])


def reaches_a_frame(path, limits=LIMITS):
    """False if the file is refused in one line that names it. Nothing is ever fetched for a local file."""
    with sc.Scene(threads=1) as scene, warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        try:
            scene.load(path, allow_network=False, limits=limits)
        except sc.FormatError as error:
            assert str(error).startswith(f"{path}: ")
            _assert_plain(str(error))
            assert not scene.root.children
            loaded = False
        else:
            _play(scene)
            loaded = True
    for each in told:
        if each.category is not ResourceWarning:  # those are of whatever the collector happens to free
            assert each.category is sc.SightcullWarning, each
            _assert_plain(str(each.message))
    return loaded


def _assert_plain(message):
    assert message.translate(dict.fromkeys(map(ord, "\u00a0\u3000\u200c\u200d"))).isprintable()
    assert "not enough memory" not in message, "a limit should have come first"


def _loads(level):
    try:
        level._content().unpack()
    except sc.FormatError as error:
        assert "not enough memory" not in str(error)
        return False
    return True


def _play(scene):
    camera = default_camera(scene, SIZE)
    scene.step(0.25)
    scene.cull(camera, size=SIZE)
    for animator in scene.root.find_all(sc.Animator):
        for clip in animator.clips[:3]:
            animator.play(clip.name)
            scene.step(0.4)
            scene.cull(camera, size=SIZE)
    levels = {level: None for model in scene.root.find_all(sc.Model) for level in model.levels}
    # The streamer would make a warning of any exception, after pausing between tries.
    if levels and all([_loads(level) for level in levels]):  # noqa: C419  # each is to be tried
        scene.wait_for_detail(camera, size=(4096, 4096))
    whole = scene.cull(camera, size=SIZE, culling=sc.Culling.OFF)
    for occlusion in ("cpu", "gpu"):
        frame = scene.cull(camera, size=SIZE, culling=sc.Culling(occlusion=occlusion))
        assert frame.stats.drawn <= whole.stats.drawn
    if isinstance(camera, sc.Camera3D):  # the file's own may see nothing
        scene.cull(sc.Camera3D(position=(1, 2, 9), far=math.inf), size=SIZE)
