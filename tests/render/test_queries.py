import math
import os
import sys
from collections import deque

import numpy as np
import pytest
from render.costs import live
from render.lists import BLACK, RED, WHITE, camera, frame, group, head_on, records, unit
from render.processes import run
from rendercanvas.offscreen import RenderCanvas

import sightcull as sc
from sightcull._drawlist.questions import MOST_QUESTIONS, Questions
from sightcull.render import native
from sightcull.render.queries import MOST_PICTURES_OUT
from sightcull.render.targets import Targets

CUBE = sc.box()
WALL = group(None, records(scale=9, color=RED))
BEFORE, BEHIND = (-0.2, -0.2, 1, 0.2, 0.2, 2), (-0.2, -0.2, -2, 0.2, 0.2, -1)
VAST_BEFORE, VAST_BEHIND = (-1e9, -1e9, 1, 1e9, 1e9, 2), (-1e9, -1e9, -2, 1e9, 1e9, -1)


def asking(boxes, *groups, number=0, mailbox=None, **others):
    boxes, mailbox = np.array(boxes, float).reshape(-1, 6), deque() if mailbox is None else mailbox
    return frame(*groups, questions=Questions(number, boxes, mailbox), **others)


def answers(renderer, boxes, *groups, **others):
    mailbox = deque()
    renderer.render(asking(boxes, *groups, number=7, mailbox=mailbox, **others))
    ((number, visible),) = mailbox
    assert (number, visible.dtype, renderer.stats.occlusion_queries) == (7, bool, len(boxes))
    return visible


def posted(mailbox):
    return [(number, visible.tolist()) for number, visible in mailbox]


def depths(view, boxes):
    """(boxes, pixels): the depth at which each ray enters each box between the planes, or infinity."""
    y, x = np.indices(view.size[::-1]).reshape(2, -1, 1) + 0.5
    half_width, half_height = view.lens.half_extents(view.size)
    across = (2 * x / view.size[0] - 1) * half_width * np.array(view.right)
    across += (1 - 2 * y / view.size[1]) * half_height * np.array(view.up)
    perspective = view.lens.ortho_height is None
    origins, rays = across * (not perspective), across * perspective - view.back
    steps = ((boxes - view.eye)[:, :, None] - origins) / rays
    entry = np.maximum(steps.min(axis=1).max(axis=-1), view.lens.near)
    return np.where(entry <= np.minimum(steps.max(axis=1).min(axis=-1), view.lens.far), entry, np.inf)


def grown(boxes, margin):
    return boxes + np.array([[-margin], [margin]])


@pytest.mark.parametrize("origin", [0, 1e7])
@pytest.mark.parametrize("lens", [{"far": 14}, {"far": math.inf}, {"height": 9, "near": -1, "far": 14}])
@pytest.mark.parametrize("seed", range(2))
def test_answers_agree_with_rays_through_every_pixel(renderer, seed, lens, origin):
    random = np.random.default_rng(seed)
    eye, ahead = origin + random.normal(size=3), unit(random.normal(size=3))
    view = camera(eye, eye + ahead, size=(23, 17), **lens)
    centres, sides = eye + 9 * ahead + random.uniform(-3, 3, (9, 3)), random.uniform(1, 4, (9, 3))
    walls = np.stack([centres - sides / 2, centres + sides / 2], axis=1)
    # Many sides are far away or endless, so that boxes pass beside the eye and through the far plane.
    reaches = random.uniform(0.1, 1.5, (300, 2, 3))
    reaches *= random.choice([1, 30, 1e3, 1e5, 1e12, np.inf], (300, 2, 3), p=[0.85, *[0.03] * 5])
    boxes = eye + 10 * ahead + random.uniform(-5, 5, (300, 1, 3)) + reaches * [[-1], [1]]
    boxes = boxes[(depths(view, grown(boxes, 0.2)) > view.lens.near).all(axis=1)]

    def seen(margin):
        drawn = depths(view, grown(walls, -margin)).min(axis=0)
        return (depths(view, grown(boxes, margin)) < drawn).any(axis=1)

    visible = answers(renderer, boxes, group(None, records(centres, scale=sides), mesh=CUBE), view=view)
    surely, perhaps = seen(-0.01), seen(0.01)
    assert min(surely.sum(), (~perhaps).sum()) > 40
    assert visible[surely].all() and not visible[~perhaps].any()


@pytest.mark.parametrize("length", [10, 1e3, 1e6, 1e20, math.inf])
def test_a_floor_of_any_size_just_under_the_eye_is_told_from_what_lies_on_it(renderer, length):
    eye = np.array([1e7, -1e7, 1e7])
    view = camera(eye, np.add(eye, (1, -3, 0.4)), near=0.01, far=math.inf)
    carpet = group(None, records(eye - (0, 1, 0), scale=(9, 0.5, 9)), mesh=CUBE)
    floors = eye + np.array([[(-length,) * 3, (length, top, length)] for top in (-0.74, -0.76)])
    assert answers(renderer, floors, carpet, view=view).tolist() == [True, False]


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("axis", range(3))
def test_every_part_of_every_face_is_tested(renderer, axis, sign):
    """The one pixel sees a part of one face. The far plane has cut off the face behind it."""
    ahead, up = sign * np.eye(3)[axis], np.roll(np.eye(3)[axis], 1)
    view = camera((0, 0, 0), ahead, up=up, size=(1, 1), height=0.1, far=5)
    shifts = [(0.8, 0), (-0.8, 0), (0, 0.8), (0, -0.8)] @ np.array([up, np.cross(up, ahead)])
    assert answers(renderer, (5 * ahead + shifts)[:, None] + [[-1], [1]], view=view).all()


def test_only_what_writes_depth_hides(renderer):
    boxes, grate = [BEFORE, BEHIND], sc.Texture([[WHITE, (0, 0, 0, 0)]], filter="nearest")
    masked = group(sc.Material(texture=grate, alpha_mode="mask"))
    halves = [(-0.4, -0.2, -2, -0.1, 0.2, -1), (0.1, -0.2, -2, 0.4, 0.2, -1)]
    assert answers(renderer, boxes, WALL).tolist() == [True, False]
    assert answers(renderer, boxes, group(blended=True)).tolist() == [True, True]
    assert answers(renderer, halves, masked).tolist() == [False, True]
    assert answers(renderer, [VAST_BEFORE, BEFORE, BEHIND, VAST_BEHIND]).all()


@pytest.mark.parametrize("background", [BLACK, (9, 80, 200, 70)])
def test_questions_change_no_pixel_of_this_picture_or_the_next(renderer, background):
    square = group(None, records(scale=0.5, color=RED))
    plain = renderer.render(frame(square, background=background))
    assert (renderer.render(asking([BEFORE, VAST_BEFORE], square, background=background)) == plain).all()
    assert renderer.stats.draw_calls == 1
    assert (renderer.render(frame(background=background)) == plain[0, 0]).all()
    assert renderer.stats.occlusion_queries == 0


def test_the_most_questions_are_answered_and_leave_nothing_for_the_next(renderer):
    kinds = np.random.default_rng(0).integers(4, size=MOST_QUESTIONS)
    boxes = np.array([BEHIND, BEFORE, VAST_BEHIND, VAST_BEFORE])[kinds]
    assert (answers(renderer, boxes, WALL) == kinds % 2).all()
    assert not answers(renderer, [BEHIND] * 20, WALL).any()


@pytest.fixture
def presenter(backend):
    """A renderer with a canvas. Nothing reads the canvas back, which would wait for the GPU."""
    canvas = RenderCanvas(size=(8, 8))
    with sc.Renderer(canvas=canvas) as opened:
        yield opened


def test_later_pictures_deliver_each_answer_to_its_own_mailbox(presenter, monkeypatch):
    polls, poll = [], native.poll
    monkeypatch.setattr(
        "sightcull.render.queries.poll", lambda device, wait: polls.append(wait) or poll(device, wait=wait)
    )
    mailboxes, expected = [deque(), deque()], [[], []]
    for number in range(12):
        visible = [number % 3 == place for place in range(1 + number % 4)]
        boxes = [BEFORE if each else BEHIND for each in visible]
        view = head_on((8 + number % 2, 8))
        presenter.present(asking(boxes, WALL, number=number, mailbox=mailboxes[number % 2], view=view))
        if presenter.stats.occlusion_queries:
            expected[number % 2].append((number, visible))
    poll(presenter._driver.gpu.device, wait=True)
    presenter.present(frame())
    assert all(expected) and list(map(posted, mailboxes)) == expected
    assert polls and not any(polls)


def test_questions_are_dropped_while_the_gpu_is_behind_but_render_answers_all(presenter, monkeypatch):
    mailbox, counts = deque(), []
    with monkeypatch.context() as slow:
        slow.setattr(native.Readback, "is_settled", False)
        for number in range(MOST_PICTURES_OUT + 2):
            presenter.present(asking(BEFORE, number=number, mailbox=mailbox))
            counts.append(presenter.stats.occlusion_queries)
    assert counts == [1] * MOST_PICTURES_OUT + [0, 0] and not mailbox
    presenter.render(asking(BEFORE, number=9, mailbox=mailbox))
    assert posted(mailbox) == [(number, [True]) for number in (*range(MOST_PICTURES_OUT), 9)]


def test_lost_pictures_answer_nothing_and_hold_nothing(presenter, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    mailbox = deque()
    presenter.render(asking(BEFORE, WALL))
    before = live("Buffer")
    with monkeypatch.context() as broken:
        broken.setattr(Targets, "submit_and_read", interrupt)
        for _ in range(MOST_PICTURES_OUT + 1):
            with pytest.raises(KeyboardInterrupt):
                presenter.render(asking(BEFORE, WALL, number=1, mailbox=mailbox))
    presenter.present(asking(BEHIND, WALL, number=2, mailbox=mailbox))
    presenter.render(frame())
    assert posted(mailbox) == [(2, [False])]
    assert live("Buffer") == before


def test_closing_with_answers_out_frees_all(presenter, monkeypatch):
    monkeypatch.setattr("sightcull.render.queries.poll", lambda device, wait: None)
    before = live("Buffer")
    for _ in range(MOST_PICTURES_OUT):
        presenter.present(asking(BEFORE))
    presenter.close()
    assert live("Buffer") < before and live("QuerySet") == 0
    assert not presenter._driver.gpu.device._due_callbacks


def test_a_fork_and_the_exit_are_clean_with_answers_out(backend):
    program = """
        import os, warnings
        from collections import deque
        import numpy as np
        from render.lists import frame
        from rendercanvas.offscreen import RenderCanvas
        from sightcull._drawlist.questions import Questions
        from sightcull.render import queries, renderer

        warnings.filterwarnings("ignore", ".*multi-threaded.*", DeprecationWarning)
        queries.poll = lambda device, wait: None
        left_open, mailbox = renderer.Renderer(canvas=RenderCanvas(size=(8, 8))), deque()
        left_open.present(frame(questions=Questions(0, np.ones((1, 6)), mailbox)))
        if hasattr(os, "fork") and os.fork() == 0:
            left_open.close()
        else:
            print(os.wait()[1] if hasattr(os, "fork") else 0, len(mailbox))
    """
    assert run(program, PYTHONPATH=os.pathsep.join(sys.path)) == "0 0"
