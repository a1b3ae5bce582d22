"""The `ms` of a frame's and a renderer's stats."""

from typing import Any, NoReturn

from sightcull.errors import BadTypeError


class StageTimes(dict[str, float]):
    """Milliseconds by stage. Read-only, but unlike a mapping proxy it goes into JSON and pickles."""

    __slots__ = ()

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise BadTypeError("stats are read-only")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return StageTimes, (dict(self),)
