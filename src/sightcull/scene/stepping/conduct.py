"""What a node says about its own processing, and what its descendants inherit of that."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from sightcull.geometry import checks

ProcessMode: TypeAlias = Literal["inherit", "pausable", "always", "when_paused", "disabled"]
MODES: tuple[ProcessMode, ...] = get_args(ProcessMode)
RANK_LIMIT = 2**63 - 1

# The phases of a step, and the callback of each.
PHYSICS, PROCESS = 0, 1
CALLBACKS = ("physics_process", "process")


@dataclass(frozen=True, eq=False)
class ProcessGroup:
    """Nodes that run one after another, and may write only each other. Each object is one group.

    Groups run by ascending `order`. At equal order the `threaded` ones run side by side, and then the others
    on the main thread. `name` is for error messages and traces.
    """

    order: int = 0
    _: KW_ONLY
    threaded: bool = True
    name: str = ""

    def __post_init__(self) -> None:
        order = checks.integer(self.order, "order", low=-RANK_LIMIT, high=RANK_LIMIT)
        object.__setattr__(self, "order", order)
        object.__setattr__(self, "threaded", checks.flag(self.threaded, "threaded"))
        checks.instance(self.name, "name", str)


class Conduct(NamedTuple):
    process_group: ProcessGroup | None = None
    process_mode: ProcessMode = "inherit"
    pause_off_screen: bool = False
    process_enabled: bool = True
    physics_priority: int = 0
    process_priority: int = 0

    @property
    def inherited(self) -> tuple[object, ...]:
        return self[:3]

    @property
    def starts_zone(self) -> bool:
        return self.inherited != USUAL.inherited

    def priority(self, phase: int) -> int:
        return self.physics_priority if phase == PHYSICS else self.process_priority


USUAL = Conduct()
