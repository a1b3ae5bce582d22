"""Which clips the commands play."""

from sightcull.errors import BadValueError
from sightcull.scene.animation.animator import Animator
from sightcull.scene.scene import Scene


def play_first_clips(scene: Scene) -> None:
    """A demo's animators that already play are left alone."""
    for animator in scene.root.find_all(Animator):
        if not animator.playing:
            animator.play()


def play_clip(scene: Scene, name: str) -> None:
    owners: dict[str, list[Animator]] = {}
    for animator in scene.root.find_all(Animator):
        for clip in animator.clips:
            owners.setdefault(clip.name, []).append(animator)
    if name not in owners:
        known = f"its clips are {', '.join(map(repr, owners))}" if owners else "it has none"
        raise BadValueError(f"no clip is named {name!r}; {known}")
    for animator in owners[name]:
        animator.play(name)
