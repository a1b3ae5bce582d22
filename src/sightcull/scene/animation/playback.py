"""All that an animator is doing, as one immutable value, and what each command makes of it."""

from typing import NamedTuple

from sightcull._kernels.rig_layout import ENDED, FROZEN, PAUSED, PLAYING, REST
from sightcull.errors import BadValueError
from sightcull.scene.animation.repertoire import Repertoire


class Playback(NamedTuple):
    """Between `repertoire` and `show` are the fields of `rig_layout.PLAYBACK`."""

    repertoire: Repertoire
    status: int = PAUSED
    clip: int = REST
    time: float = 0.0
    speed: float = 1.0
    loop: bool = True
    freeze: bool = False  # the fade starts from what the one before it last showed
    old_loop: bool = False
    old_clip: int = REST
    old_time: float = 0.0
    old_speed: float = 0.0
    fade: float = 0.0  # seconds in all, or 0 if there is none
    faded: float = 0.0
    show: bool = False  # the pose has changed, and is yet to be written

    def is_playing(self, clip: object, loop: bool, speed: float) -> bool:
        """None stands for any clip."""
        if self.status != PLAYING or self.loop != loop or self.speed != speed:
            return False
        return clip is None or self.repertoire.number_of(clip) == self.clip

    def current_or_first(self) -> int:
        if not self.repertoire.clips:
            raise BadValueError("this animator has no clips")
        return max(self.clip, 0)

    def stopped(self) -> "Playback":
        return Playback(self.repertoire, speed=self.speed, loop=self.loop, show=True)

    def at(self, seconds: float) -> "Playback":
        """A time outside the clip wraps round if it loops, and else is its nearer end."""
        clip = self.current_or_first()
        duration = self.repertoire.clips[clip].duration
        if not 0 <= seconds <= duration:
            seconds = seconds % duration if self.loop and duration else min(max(seconds, 0.0), duration)
        status = PAUSED if self.status == ENDED else self.status
        return self._replace(status=status, clip=clip, time=seconds, show=True)

    def started(self, clip: int, loop: bool, speed: float, fade: float, start: float | None) -> "Playback":
        new = Playback(self.repertoire, PLAYING, clip, 0.0, speed, loop)
        if fade and not self.fade:
            old_speed = self.speed if self.status == PLAYING else 0.0
            new = new._replace(
                old_clip=self.clip, old_time=self.time, old_speed=old_speed, old_loop=self.loop
            )
        elif fade and self.faded:
            new = new._replace(old_clip=FROZEN, freeze=True)
        elif fade:  # nothing of the clip that was fading in has been seen
            new = self._replace(status=PLAYING, clip=clip, speed=speed, loop=loop)
        if start is None:
            start = self.repertoire.clips[clip].duration if speed < 0 else 0.0
        return new._replace(fade=fade).at(start)

    def with_clips(self, repertoire: Repertoire) -> "Playback":
        """The current clip goes on if it is among them."""
        if repertoire == self.repertoire:
            return self
        new = self._replace(repertoire=repertoire).stopped()
        if self.clip == REST or (clip := self.repertoire.clips[self.clip]) not in repertoire.clips:
            return new
        return new._replace(status=self.status, clip=repertoire.number_of(clip), time=self.time)


class Playable:
    """The part of an animator that the tree needs."""

    __slots__ = ()

    # As of the last command or finish. Once a scene has the node, the scene's record is what advances.
    _sc_playback = Playback(Repertoire(()))
