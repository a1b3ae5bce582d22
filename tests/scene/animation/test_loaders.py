"""Another thread may edit a detached character, which takes it out of its scene meanwhile."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scene.animation import oracle

import sightcull as sc


@pytest.mark.parametrize(
    "edit", [lambda puppet: puppet.skin.add(sc.Node3D()), lambda puppet: sc.Node3D().add(puppet.root)]
)
def test_a_character_that_a_loader_has_added_to_plays_on_like_its_twin(scene, puppet, edit):
    puppet.skin.morph_weights = (1, 2)
    puppet.animator.play("wave")
    scene.step(0.5)
    (twin,) = puppet.copies(scene, 1)
    puppet.root.detach()
    with ThreadPoolExecutor(1) as loader:
        loader.submit(edit, puppet).result()
    for each in (puppet, twin):
        each.animator.play("reach", fade=1)
    scene.add(puppet.root.parent or puppet.root)
    scene.step(0.5)
    drawn = oracle.drawn_vertices(scene)
    np.testing.assert_array_equal(drawn[puppet.skin], drawn[twin.skin])
