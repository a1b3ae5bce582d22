"""The node that plays clips."""

from collections.abc import Iterable
from typing import Any, Unpack

from sightcull._kernels.rig_layout import ENDED, PAUSED, PLAYING, REST
from sightcull.assets.clip import Clip
from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.scene.animation.playback import Playable, Playback
from sightcull.scene.animation.repertoire import Repertoire
from sightcull.scene.home import admit, assign, read_state, staged_state, write_state
from sightcull.scene.node import Node, NodeOptions
from sightcull.scene.stepping.hooks import raise_first
from sightcull.scene.stepping.signals import Signal
from sightcull.scene.stored import set_given
from sightcull.scene.tree import Tree


class Animator(Node, Playable):
    """Plays one of its clips at a time on the nodes below its parent, and cross-fades between them.

    It advances in each step, before any `process`. A command that changes the pose writes it at once.
    """

    __slots__ = ()

    finished = Signal()
    """Emitted with the clip, when one that does not loop reaches its end."""

    def __init__(
        self,
        *,
        clips: Iterable[Clip] | None = None,
        clip: Clip | str | None = None,
        time: float | None = None,
        speed: float | None = None,
        loop: bool | None = None,
        playing: bool | None = None,
        **options: Unpack[NodeOptions],
    ) -> None:
        set_given(self, Animator, clips=clips, speed=speed, loop=loop, clip=clip, playing=playing, time=time)
        super().__init__(**options)

    def play(
        self,
        clip: Clip | str | None = None,
        *,
        loop: bool = True,
        speed: float = 1.0,
        fade: float = 0.0,
        start: float | None = None,
    ) -> None:
        """Play a clip, by default the current or else the first, fading to it over `fade` seconds.

        It begins at `start`, or at its beginning, which for a negative speed is its end. Without `start`,
        the current clip goes on from where it is, unless it has finished.
        """
        loop, speed = checks.flag(loop, "loop"), checks.number(speed, "speed")
        fade, asked = checks.number(fade, "fade", low=0), read_state(self, "_sc_playback")
        if start is None and asked.is_playing(clip, loop, speed):  # as a state machine asks in every step
            admit(self)
            return
        old = _playback(self)
        number = old.current_or_first() if clip is None else old.repertoire.number_of(clip)
        if start is not None or number != old.clip or old.status == ENDED:
            start = None if start is None else checks.number(start, "start")
            _change(self, old.started(number, loop, speed, fade, start))
        else:
            _change(self, old._replace(status=PLAYING, loop=loop, speed=speed))

    def pause(self) -> None:
        """Hold the clip and any fade where they are."""
        _set_playing(self, False)

    def stop(self) -> None:
        """Have no clip, and give the nodes back the values that they had before one set them."""
        _change(self, _playback(self).stopped())

    def seek(self, seconds: float) -> None:
        """Go to a time in the current clip, or else in the first."""
        _change(self, _playback(self).at(checks.number(seconds, "seconds")))

    @property
    def clips(self) -> tuple[Clip, ...]:
        """What it can play. Of several with one name, the name means the first."""
        return _playback(self).repertoire.clips

    @clips.setter
    def clips(self, value: Iterable[Clip]) -> None:
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise BadTypeError(f"clips must be a sequence of Clips, not {checks.describe(value)}")
        clips = tuple(checks.instance(clip, "each of clips", Clip) for clip in value)
        _change(self, _playback(self).with_clips(Repertoire(clips)))

    @property
    def clip(self) -> Clip | None:
        """The current clip. Another one, or its name, starts with no fade, and plays if this one does."""
        playback = _playback(self)
        return None if playback.clip == REST else playback.repertoire.clips[playback.clip]

    @clip.setter
    def clip(self, value: Clip | str | None) -> None:
        new = old = _playback(self)
        if value is None:
            new = old.stopped()
        elif (number := old.repertoire.number_of(value)) != old.clip:
            new = old.started(number, old.loop, old.speed, 0.0, None)
            new = new._replace(status=PLAYING if old.status == PLAYING else PAUSED)
        _change(self, new)

    @property
    def time(self) -> float:
        """Seconds into the current clip. Setting it is `seek`."""
        return _playback(self).time

    @time.setter
    def time(self, value: float) -> None:
        _change(self, _playback(self).at(checks.number(value, "time")))

    @property
    def speed(self) -> float:
        """Seconds of the clip for each second of a step. A negative one plays backwards."""
        return _playback(self).speed

    @speed.setter
    def speed(self, value: float) -> None:
        _change(self, _playback(self)._replace(speed=checks.number(value, "speed")))

    @property
    def loop(self) -> bool:
        """Whether the clip starts again when it reaches its end."""
        return _playback(self).loop

    @loop.setter
    def loop(self, value: bool) -> None:
        _change(self, _playback(self)._replace(loop=checks.flag(value, "loop")))

    @property
    def playing(self) -> bool:
        """False when stopped, paused or finished. Setting it pauses or plays, and keeps the settings."""
        return _playback(self).status == PLAYING

    @playing.setter
    def playing(self, value: bool) -> None:
        _set_playing(self, checks.flag(value, "playing"))


def is_animating(tree: Tree) -> bool:
    with tree.lock:
        return tree.rigs is not None and tree.rigs.passes.any_playing()


def animate(tree: Tree, dt: float) -> None:
    """A step's stage. If listeners raise, all are still called, and the first error comes out."""
    assert tree.rigs is not None
    with tree.lock:
        rows = tree.rigs.passes.advance(dt)
        finished = [(tree.node_at(row), tree.rigs.playback_at(row)) for row in rows]
        for animator, playback in finished:
            assign(animator, "_sc_playback", playback)
    errors: list[BaseException] = []
    for animator, playback in finished:
        try:
            if animator._sc_home is tree:  # a listener may have removed it
                Animator.finished._of(animator).emit(playback.repertoire.clips[playback.clip])
        except BaseException as error:
            errors.append(error)
    raise_first(errors)


def _set_playing(animator: Animator, playing: bool) -> None:
    old = _playback(animator)
    if not playing:
        _change(animator, old._replace(status=PAUSED) if old.status == PLAYING else old)
    elif old.clip == REST or old.status == ENDED:
        _change(animator, old.started(old.current_or_first(), old.loop, old.speed, 0.0, None))
    else:
        _change(animator, old._replace(status=PLAYING))


def _playback(animator: Animator) -> Playback:
    home, staged = animator._sc_home, staged_state(animator, "_sc_playback")
    if staged is not None:
        assert isinstance(staged, Playback)
        return staged
    if isinstance(home, Tree) and home.rigs is not None:
        return home.rigs.playback_at(animator._sc_row)
    home.check()
    return animator._sc_playback


def _change(animator: Animator, playback: Playback) -> None:
    write_state(animator, "_sc_playback", playback, _hand_to_scene)


def _hand_to_scene(animator: Any) -> None:
    tree = animator._sc_home
    if isinstance(tree, Tree) and tree.rigs is not None:
        tree.rigs.set_playback(animator._sc_row, animator._sc_playback)
