"""Running an animator's clocks, and writing its clips' values to its nodes, as glTF defines them."""

import math
from typing import Any

from sightcull._kernels.arrays import int64
from sightcull._kernels.compiler import helper
from sightcull._kernels.node_layout import ROW_MASK
from sightcull._kernels.rig_layout import (
    CUBIC,
    ENDED,
    FROZEN,
    PLAYING,
    POSITION,
    REST,
    ROTATION,
    STEP,
    WEIGHTS,
)

# Between quaternions this close, a straight line is within 2e-7 of the arc.
_NEARLY_PARALLEL = 0.9998


@helper
def row_of(resolved: Any, node_id: int) -> Any:
    """0 if the node is removed."""
    row = node_id & ROW_MASK
    return row if resolved[row].generation == node_id >> 32 else 0


@helper
def _four(at: Any) -> Any:
    return at[0], at[1], at[2], at[3]


@helper
def _put_four(at: Any, value: Any) -> None:
    at[0], at[1], at[2], at[3] = value


@helper
def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@helper
def _sum(a: Any, p: float, b: Any, q: float) -> Any:
    return a[0] * p + b[0] * q, a[1] * p + b[1] * q, a[2] * p + b[2] * q, a[3] * p + b[3] * q


@helper
def _unit(q: Any) -> Any:
    """A cubic curve can pass through zero."""
    scale = 1 / math.sqrt(_dot(q, q))
    return (
        (q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale)
        if 0 < scale < 1e100
        else (0.0, 0.0, 0.0, 1.0)
    )


@helper
def _mix(a: Any, b: Any, share: float, turning: bool) -> Any:
    if not turning:
        return _sum(a, 1.0, _sum(b, 1.0, a, -1.0), share)
    p, q, cosine = 1 - share, share, _dot(a, b)
    if abs(cosine) < _NEARLY_PARALLEL:
        angle = math.acos(abs(cosine))
        p, q = math.sin(p * angle), math.sin(q * angle)
    return _unit(_sum(a, p, b, -q if cosine < 0 else q))


@helper
def _sample(track: Any, times: Any, keys: Any, time: float, turning: bool) -> Any:
    first, key, count = int64(track.first_time), 0, int64(track.count)
    while count > 1:  # finds the last key that is not after `time`
        half = count >> 1
        key += half * (times[first + key + half] <= time)
        count -= half
    cubic, start = track.interpolation == CUBIC, times[first + key]
    at = track.first_key + (3 * key + 1 if cubic else key)
    value = _four(keys[at].value)
    if track.interpolation == STEP or key == track.count - 1 or time <= start:
        return value
    length = times[first + key + 1] - start
    t = (time - start) / length
    if not cubic:
        return _mix(value, _four(keys[at + 1].value), t, turning)
    eased, bend = t * t * (3 - 2 * t), t * (1 - t) * length
    slopes = _sum(_four(keys[at + 1].value), bend * (1 - t), _four(keys[at + 2].value), -bend * t)
    value = _sum(_sum(value, 1 - eased, _four(keys[at + 3].value), eased), 1.0, slopes, 1.0)
    return _unit(value) if turning else value


@helper
def _later(time: float, change: float, loop: bool, duration: float) -> Any:
    time += change
    if loop and not 0 <= time < duration and change != 0:
        time %= duration
    return min(time, duration) if time > 0 else 0.0  # NaN, from a clip of no length, gives 0


@helper
def advance(player: Any, playback: Any, reels: Any, dt: float) -> Any:
    """Returns whether the clip has ended, or the animator has come to rest."""
    if playback.fade:
        playback.faded += dt
        if playback.faded >= playback.fade:
            playback.fade, playback.faded, playback.old_clip = 0.0, 0.0, REST
        elif playback.old_clip >= 0:
            duration = reels[player.first_reel + playback.old_clip].duration
            playback.old_time = _later(
                playback.old_time, dt * playback.old_speed, playback.old_loop, duration
            )
    if playback.status != PLAYING:
        return playback.fade == 0
    duration, speed = reels[player.first_reel + playback.clip].duration, playback.speed
    playback.time = _later(playback.time, dt * speed, playback.loop, duration)
    if playback.loop or speed == 0 or playback.time != (duration if speed > 0 else 0.0):
        return False
    playback.status, player.finished = ENDED, True
    return True


@helper
def _tracks_of(player: Any, reels: Any, clip: int) -> Any:
    reel = reels[player.first_reel + clip if clip >= 0 else 0]
    return int64(reel.first_track), int64(reel.last_track)


@helper
def _read(node: Any, animated: int, weights: Any, place: int) -> Any:
    if animated < ROTATION:
        at = node.position if animated == POSITION else node.scale
        return at[0], at[1], at[2], 0.0
    return _four(node.rotation) if animated == ROTATION else _four(weights[place].value)


@helper
def _write(node: Any, animated: int, weights: Any, place: int, value: Any) -> None:
    if animated < ROTATION:
        at = node.position if animated == POSITION else node.scale
        at[0], at[1], at[2] = value[0], value[1], value[2]
    else:
        _put_four(node.rotation if animated == ROTATION else weights[place].value, value)


@helper
def write_pose(player: Any, playback: Any, clips: Any, state: Any, nodes: Any, stamp: int) -> None:
    """Write and stamp the nodes. A value that no clip sets any more goes back to rest, and is let go."""
    (reels, tracks, times, keys), (channels, memories, deformers, weights) = clips, state
    authored, resolved, roles = nodes
    new, new_end = _tracks_of(player, reels, playback.clip)
    old, old_end = _tracks_of(player, reels, playback.old_clip)
    fading, frozen = playback.fade > 0, playback.old_clip == FROZEN
    for k in range(player.channels):
        channel = channels[player.first_channel + k]
        in_new, in_old = (
            new < new_end and tracks[new].channel == k,
            old < old_end and tracks[old].channel == k,
        )
        new, old = new + in_new, old + in_old
        if not (in_new or in_old or channel.held):
            continue
        row, animated, place = row_of(resolved, channel.node), int64(channel.property), 0
        if animated == WEIGHTS:
            deformer = deformers[roles[row].deformer]
            place = deformer.first_weight + channel.four
            row *= channel.four * 4 < deformer.targets
        if not row:
            continue
        node, memory, turning = authored[row], memories[player.first_memory + k], animated == ROTATION
        if not channel.held:
            value = _read(node, animated, weights, place)
            _put_four(memory.rest, value)
            _put_four(memory.shown, value)
            _put_four(memory.frozen, value)
        channel.held = in_new or in_old or frozen
        value = (
            _sample(tracks[new - 1], times, keys, playback.time, turning) if in_new else _four(memory.rest)
        )
        if fading:
            if playback.freeze:
                _put_four(memory.frozen, _four(memory.shown))
            before = _four(memory.frozen if frozen else memory.rest)
            if in_old:
                before = _sample(tracks[old - 1], times, keys, playback.old_time, turning)
            value = _mix(before, value, playback.faded / playback.fade, turning)
            _put_four(memory.shown, value)
        _write(node, animated, weights, place, value)
        roles[row].stamp = stamp
    playback.freeze = False
