"""One phase of a step: each group's turn, and the barriers between them."""

import heapq
import sys
from collections import deque
from collections.abc import Iterable
from functools import partial
from operator import attrgetter, itemgetter
from threading import get_ident
from time import perf_counter
from typing import TYPE_CHECKING, Any

from sightcull._interrupts import interruptible
from sightcull.scene.home import NOBODY
from sightcull.scene.stepping import wording
from sightcull.scene.stepping.conduct import CALLBACKS, PROCESS
from sightcull.scene.stepping.crew import Crew, Shift, here, running_crew
from sightcull.scene.stepping.guard import close_all_crews
from sightcull.scene.stepping.hooks import raise_first
from sightcull.scene.stepping.pool import Offer
from sightcull.scene.stepping.roster import Cast, by_stage, node_of
from sightcull.scene.stepping.spans import Span

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# After Ctrl-C, how long callbacks on other threads get to finish, in seconds.
_GRACE = 0.5
# On Windows only a wait with a time limit lets Ctrl-C through.
_WAIT = 0.1
_RANK, _CAST_RANK = attrgetter("rank"), attrgetter("crew.rank")


class Phase:
    """A stage is the threaded groups of one order, or one main-thread group. A barrier follows each."""

    def __init__(self, tree: "Tree", number: int, dt: float) -> None:
        self._tree, self._number, self._dt = tree, number, dt
        self._stages = dict(tree.roster.stages(number))
        self._coming = list(self._stages)  # a heap
        self._mailed: dict[int, set[Crew]] = {}
        self._now = NOBODY
        self._late: list[tuple[int, Any]] = []  # those whose group changed before they ran, and its rank
        self._called_off = False
        self._errors: dict[int, BaseException] = {}  # by rank

    def run(self) -> None:
        roster = self._tree.roster
        roster.in_phase = True
        try:
            self._invite(self._tree.mail.waiting())
            while self._coming:
                self._now = heapq.heappop(self._coming)
                casts = self._stages.pop(self._now)
                if mailed := self._mailed.pop(self._now, None):
                    idle = mailed.difference([cast.crew for cast in casts])
                    casts = sorted([*casts, *map(Cast, idle)], key=_CAST_RANK) if idle else casts
                self._run_stage(casts)
            while self._late:
                self._run_latecomers()
        finally:
            roster.in_phase = False
            roster.unsettled.clear()

    def _invite(self, crews: Iterable[Crew]) -> None:
        """These have mail, which earns a turn if their stage is still to come."""
        for crew in crews:
            if crew.stage > self._now:
                self._mailed.setdefault(crew.stage, set()).add(crew)
                if crew.stage not in self._stages:
                    self._stages[crew.stage] = []
                    heapq.heappush(self._coming, crew.stage)

    def _run_latecomers(self) -> None:
        roster, casts = self._tree.roster, dict[Crew, Cast]()
        self._now = sys.maxsize
        roster.refresh()
        late, self._late = self._late, []
        for _, actor in sorted(late, key=itemgetter(0)):
            if roster.is_due(node := node_of(actor)):
                crew = self._tree.zones.crew_at(node._sc_row)
                casts.setdefault(crew, Cast(crew)).due.append(actor)
        for beside in by_stage(casts.values()).values():
            self._run_stage(beside)

    def _run_stage(self, casts: list[Cast]) -> None:
        tree = self._tree
        for cast in casts if tree.spans is not None else ():
            cast.crew.title = cast.crew.title or wording.title_of(cast.crew)
        outer = running_crew()  # a callback may step another scene
        try:
            if casts[0].crew.group.threaded:
                close_all_crews()
                if outer is not None:
                    outer.writer = NOBODY
                self._run_side_by_side(casts)
            else:
                tree.guard.close_crews()
                self._run_here(casts[0])
        finally:
            here.crew = outer
            if outer is not None:
                outer.writer = get_ident()
        if self._errors:
            raise_first([self._errors[rank] for rank in sorted(self._errors)])

    def _run_here(self, cast: Cast) -> None:
        crew = cast.crew
        try:
            crew.writer, here.crew = get_ident(), crew
            self._take_turn(cast)
        finally:
            crew.writer = NOBODY
            crew.handed.clear()
            self._invite(self._tree.mail.sort([crew]))

    def _run_side_by_side(self, casts: list[Cast]) -> None:
        tree, waiting = self._tree, deque(casts)
        shifts, offers = list[Shift](), list[Offer]()
        work = partial(self._work_shift, waiting, shifts)
        tree.staging.prepare()
        try:
            with tree.lock:  # a cull on another thread may be changing levels of detail
                tree.guard.parallel = True
            tree.pool.offer(work, len(casts), offers)
            work()
            for offer in offers:
                while not offer.withdraw(_WAIT):
                    pass
                if offer.error is not None:
                    raise offer.error
            self._barrier(shifts, sorted([crew for shift in shifts for crew in shift.crews], key=_RANK))
        except BaseException:
            waiting.clear()
            try:
                self._call_off(casts, offers)
            finally:
                for cast in casts:
                    _end_turn(cast.crew)
                self._barrier(shifts, [cast.crew for cast in casts])
                tree.staging.discard()
            raise

    def _work_shift(self, waiting: deque[Cast], shifts: list[Shift]) -> None:
        """All that can be done for a group is done here, so that little is left for the barrier."""
        shift, working, thread = Shift(), self._tree.staging.view(), get_ident()
        shifts.append(shift)
        try:
            while True:
                try:
                    cast = waiting.popleft()
                except IndexError:
                    return
                crew = here.crew = cast.crew
                crew.shift, crew.target, crew.touched = shift, working, shift.rows
                crew.staging, crew.writer = True, thread
                self._take_turn(cast)
                if crew.writer != thread:  # this thread was left behind
                    return
                _end_turn(crew)
                if crew.outbox or crew.pending:
                    shift.crews.append(crew)
        finally:
            waiting.clear()  # which matters only after Ctrl-C
            here.crew = None

    def _barrier(self, shifts: list[Shift], crews: list[Crew]) -> None:
        tree = self._tree
        with tree.lock:  # a cull on another thread must change no look between the two
            tree.guard.parallel = False
            tree.staging.merge(shifts, crews)
        self._invite(tree.mail.sort(crews))

    def _call_off(self, casts: list[Cast], offers: list[Offer]) -> None:
        """A callback that does not end in time is left behind, and loses the right to write."""
        deadline = perf_counter() + _GRACE
        try:
            self._called_off = True
            for cast in casts:
                self._tree.roster.unsettled.update([id(node_of(actor)) for actor in cast.due])
            for offer in offers:
                offer.withdraw(max(deadline - perf_counter(), 0))
        finally:
            for offer in offers:
                if not offer.withdraw(0):
                    self._tree.pool.abandon(offer)

    def _take_turn(self, cast: Cast) -> None:
        tree, crew = self._tree, cast.crew
        started = 0.0 if tree.spans is None else perf_counter()
        try:
            if crew.inbox:
                tree.mail.deliver(crew)
            self._call_each(cast.due, crew)
            if crew.outbox:
                tree.mail.take_own(crew)
                tree.mail.deliver(crew)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._errors[crew.rank] = error
        if started and tree.spans is not None:
            tree.spans.append(Span(crew.title, "group", get_ident(), started, perf_counter()))

    @interruptible
    def _call_each(self, actors: list[Any], crew: Crew) -> None:
        unsettled, dt = self._tree.roster.unsettled, self._dt
        try:
            if self._number == PROCESS:
                for actor in actors:
                    if not unsettled or self._runs_now(actor, crew):
                        actor.process(dt)
            else:
                for actor in actors:
                    if not unsettled or self._runs_now(actor, crew):
                        actor.physics_process(dt)
        except (Exception, SystemExit) as error:
            place = wording.located(self._tree, node_of(actor))
            wording.add_note(error, f"in {CALLBACKS[self._number]}() of {place}")
            raise

    def _runs_now(self, actor: Any, crew: Crew) -> bool:
        roster, node = self._tree.roster, node_of(actor)
        if id(node) not in roster.unsettled:
            return True
        if self._called_off or not roster.is_due(node):
            return False
        if node._sc_desk is not crew:
            self._late.append((crew.rank, actor))
        return node._sc_desk is crew


def _end_turn(crew: Crew) -> None:
    crew.writer, crew.staging, crew.shift = NOBODY, False, None
    crew.target, crew.touched = crew.records, crew.tree.touched
