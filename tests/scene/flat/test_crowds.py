"""Wide, deep and restless trees, where the index and its upkeep have work to do."""

import numpy as np
import pytest
from scene.flat.agreement import check_flat_frame, cull_both_ways
from scene.flat.mirror import Twin

import sightcull as sc


class Crowd:
    """Sprites below one turned parent, whose positions are also kept in an array."""

    def __init__(self, scene, count, origin=0.0, **options):
        self.scene, self.random, self.origin = scene, np.random.default_rng(count), origin
        self.options = {"position": (origin, origin), "rotation": 0.4, "scale": (1, -1), **options}
        self.parent = scene.add(sc.Node2D(**self.options))
        self.positions = self.places(count)
        self.values = {"size": (12, 12), "top_level": options.get("top_level", False)}
        self.offset = origin * self.values["top_level"]
        self.sprites = scene.add_many(
            sc.Sprite(**self.values), positions=self.positions + self.offset, parent=self.parent
        )

    def places(self, count):
        return self.random.uniform(-700, 700, (count, 2))

    def move(self, which, positions):
        self.positions[which] = positions
        self.sprites[which].positions = self.positions[which] + self.offset

    def camera(self):
        position = tuple((self.places(1)[0] / 2 + self.origin).tolist())
        return {"position": position, "zoom": self.random.choice([1, 0.3]), "rotation": 0, "layers": 1}

    def cull(self):
        return cull_both_ways(self.scene, sc.Camera2D(**self.camera()))

    def check(self):
        root = Twin(self.scene.root, scene=self.scene)
        parent = Twin(self.parent, values=self.options, kind=sc.Node2D)
        parent.hang_from(root)
        for sprite, position in zip(self.sprites, (self.positions + self.offset).tolist(), strict=True):
            Twin(sprite, values={**self.values, "position": position}, kind=sc.Sprite).hang_from(parent)
        assert check_flat_frame(root, self.camera()).stats.drawn
        self.scene.validate()


@pytest.mark.parametrize(
    ("origin", "options"), [(0, {}), (0, {"y_sort": True}), (1e10, {}), (1e10, {"top_level": True})]
)
def test_slow_fast_and_teleporting_movers_are_found_in_every_frame(scene, origin, options):
    crowd = Crowd(scene, 3000, origin, **options)
    movers = crowd.random.permutation(3000)[:600]
    speeds = crowd.random.normal(size=(600, 2)) * np.repeat([0.3, 25, 0], 200)[:, None]
    for frame in range(150):
        if frame % 75 < 35:  # then they rest for long enough to count as still
            moved = (crowd.positions[movers] + speeds + 700) % 1400 - 700
            moved[400:] = crowd.places(200)
            crowd.move(movers, moved)
        if frame % 10 == 3:
            scene.validate()
        crowd.cull()
        if frame == 100:
            crowd.check()


def test_sprites_that_come_and_go_in_waves_keep_their_order(scene):
    crowd = Crowd(scene, 2000)
    for frame in range(60):
        gone = crowd.random.random(len(crowd.sprites)) < crowd.random.choice([0, 0.01, 0.1, 0.9])
        crowd.sprites[gone].remove()
        new = crowd.places(crowd.random.choice([0, 3, 100, 1000]))
        scene.add_many(sc.Sprite(**crowd.values), positions=new, parent=crowd.parent)
        crowd.sprites, crowd.positions = crowd.parent.children, np.concatenate([crowd.positions[~gone], new])
        crowd.cull()
        if frame % 5 == 0:
            scene.validate()
    crowd.check()


def test_the_culler_walks_plainly_through_a_mass_change_and_returns_to_its_bounds(scene):
    crowd, everyone = Crowd(scene, 2000), np.arange(2000)
    assert crowd.cull().stats.tested < 1000
    for _ in range(5):
        crowd.move(everyone, crowd.places(2000))
        assert crowd.cull().stats.tested == 2000
    crowd.check()
    crowd.move(everyone, crowd.places(2000))
    walked = [crowd.cull().stats.tested == 2000 for _ in range(10)]
    assert walked == sorted(walked, reverse=True)
    assert (walked[0], walked[-1]) == (True, False)
    crowd.check()


def test_bounds_that_are_spoiled_again_and_again_are_left_alone_for_longer(scene):
    crowd, refits = Crowd(scene, 1000), 0
    for frame in range(150):
        if frame % 3 == 0:
            crowd.move(np.arange(1000), crowd.places(1000))
        refits += crowd.cull().stats.tested < 1000
    assert refits < 10
    assert [crowd.cull().stats.tested < 1000 for _ in range(70)][-1]


def test_a_view_of_everything_outgrows_the_first_scratch_memory(scene):
    ys = np.random.default_rng(0).integers(-300, 300, 20_000)
    parent = scene.add(sc.Node2D(y_sort=True))
    sprite = sc.Sprite(clip=((-1, -1), (1, 1)))
    sprites = scene.add_many(sprite, positions=np.stack([ys, ys], 1), z_indexes=ys % 3, parent=parent)
    order = np.lexsort((ys, ys % 3))
    assert scene.cull(sc.Camera2D()).visible == sprites[order]
    frame = scene.cull(sc.Camera2D(), size=(1000, 251))
    assert frame.visible == sprites[order[abs(ys[order]) <= 126]]


def test_a_chain_of_100_000_needs_no_recursion(scene, eye, see):
    links = scene.add_many(sc.Sprite(size=1, position=(0.25, 0), y_sort=True), count=100_000)
    chain = list(links)
    for place in range(len(chain) - 1):
        chain[place].add(chain[place + 1])
    chain[0].position = (0.125, 50)
    assert see().visible == links[:402]
    eye.position = (25_000, 50)
    assert see().visible == links[-202:]
    chain[-1].position = (0, 900)
    frame = see()
    assert (frame.visible, frame.why(chain[-1])) == (links[-202:-1], "outside")
    assert chain[-1].world_position == (24_999.625, 950)
    scene.validate()
    chain[1].remove()
    assert see().stats.nodes == 1


def test_2d_is_culled_in_a_scene_that_has_none_or_has_since_grown_in_3d(scene, see):
    assert see().stats.culled_frustum == 0
    sprites = scene.add_many(sc.Sprite(), count=9, positions=(50, 50))
    see()
    scene.add_many(sc.Node3D(), count=50_000, parent=scene.add(sc.Node3D()))
    scene.add(sc.Node3D(children=[sc.Model(sc.box())]))
    assert see().visible == sprites
    assert len(scene._tree.flat.hierarchy.branches) > 50_000


@pytest.mark.parametrize("far", [1e15, -1e19, 1e30, -1e38, 1e300])
def test_a_sprite_that_runs_away_does_not_hide_its_siblings(scene, see, far):
    parent = scene.add(sc.Node2D(position=(-300, -300)))
    stays, runs = scene.add_many(sc.Sprite(), count=2, parent=parent)
    for angle in (0, 1, 2.5):
        parent.rotation, stays.world_position = angle, (50, 50)
        for place in [(far, 0), (0, -far), (far, far), (-far, -far)]:
            runs.position = place
            assert see().visible == [stays]


@pytest.mark.parametrize("seed", range(2))
def test_both_modes_agree_where_numbers_overflow(scene, seed):
    random, nodes, seen = np.random.default_rng(seed), [scene.root], 0
    magnitudes = [0, 1, 1, 1, 30, -30, 1e-300, 1e-45, 1e-20, 1e20, -1e38, 1e39, 1e150, -1e300]
    for _ in range(100):
        nodes.append(nodes[random.integers(len(nodes))].add(sc.Sprite(size=20)))
    for _ in range(60):
        for place in random.integers(1, len(nodes), 5):
            name = random.choice(["position", "scale", "parallax", "pivot", "clip"])
            pair = random.choice(magnitudes, 2)
            setattr(nodes[place], name, [-abs(pair), abs(pair)] if name == "clip" else pair)
            nodes[place].rotation = random.choice([0, 1])
        nodes[random.integers(1, len(nodes))].top_level = True
        frame = cull_both_ways(scene, sc.Camera2D())
        frame.pick((80, 44))
        seen += frame.stats.drawn
        scene.validate()
    assert seen > 500
