import pytest
from scene.animation.puppets import Puppet


@pytest.fixture
def puppet(scene):
    return Puppet.added_to(scene)
