"""One phase of a step: each group's turn, and the barriers between them."""

import heapq
import sys
from collections import deque
from collections.abc import Iterable
from threading import get_ident
from time import perf_counter
from typing import TYPE_CHECKING, Any

from sightcull.scene.home import NOBODY
from sightcull.scene.stepping import wording
from sightcull.scene.stepping.conduct import CALLBACKS, PROCESS
from sightcull.scene.stepping.crew import Crew, here
from sightcull.scene.stepping.hooks import raise_first
from sightcull.scene.stepping.pool import Offer
from sightcull.scene.stepping.roster import by_stage, node_of
from sightcull.scene.stepping.spans import Span

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# After Ctrl-C, how long callbacks on other threads get to finish, in seconds.
_GRACE = 0.5
# On Windows only a wait with a time limit lets Ctrl-C through.
_WAIT = 0.1


class Phase:
    """A stage is the threaded groups of one order, or one main-thread group. A barrier follows each."""

    def __init__(self, tree: "Tree", number: int, dt: float) -> None:
        self._tree, self._number, self._dt = tree, number, dt
        self._stages = dict(tree.roster.stages(number))
        self._coming = list(self._stages)  # a heap
        self._mailed: dict[int, set[Crew]] = {}
        self._now = NOBODY
        self._late: list[Any] = []  # those whose group changed before their turn came
        self._errors: dict[int, BaseException] = {}  # by rank

    def run(self) -> None:
        roster = self._tree.roster
        roster.in_phase, roster.regrouped = True, False
        try:
            self._invite(self._tree.mail.waiting)
            casts = roster.casts[self._number]
            while self._coming:
                self._now = heapq.heappop(self._coming)
                crews = self._stages.pop(self._now)
                turns = {crew: casts[crew].due for crew in crews}
                if mailed := self._mailed.pop(self._now, set()).difference(crews):
                    turns = {crew: turns.get(crew, []) for crew in _ranked([*crews, *mailed])}
                self._run_stage(turns)
            while self._late:
                self._run_latecomers()
        finally:
            roster.in_phase = False
            roster.dropped.clear()

    def _invite(self, crews: Iterable[Crew]) -> None:
        """These have mail, which earns a turn if their stage is still to come."""
        for crew in crews:
            if crew.stage > self._now:
                self._mailed.setdefault(crew.stage, set()).add(crew)
                if crew.stage not in self._stages:
                    self._stages[crew.stage] = []
                    heapq.heappush(self._coming, crew.stage)

    def _run_latecomers(self) -> None:
        roster, actors = self._tree.roster, dict[Crew, list[Any]]()
        self._now = sys.maxsize
        roster.refresh()
        late, self._late = self._late, []
        for actor in late:
            if id(node := node_of(actor)) not in roster.dropped:
                actors.setdefault(self._tree.zones.crew_at(node._sc_row), []).append(actor)
        for crews in by_stage(actors).values():
            self._run_stage({crew: actors[crew] for crew in crews})

    def _run_stage(self, turns: dict[Crew, list[Any]]) -> None:
        tree, crews = self._tree, list(turns)
        if tree.roster.regrouped:
            for crew, actors in turns.items():
                turns[crew] = [actor for actor in actors if node_of(actor)._sc_desk is crew]
                self._late += [actor for actor in actors if node_of(actor)._sc_desk is not crew]
        for crew in crews if tree.spans is not None else ():
            crew.title = crew.title or wording.title_of(crew)
        outer = here.crew  # a callback may step another scene
        try:
            tree.guard.close_crews()
            if crews[0].group.threaded:
                self._run_side_by_side(turns)
            else:
                self._take_turn(crews[0], turns[crews[0]])
        finally:
            here.crew = outer
            try:
                self._barrier(crews)
            except KeyboardInterrupt:
                self._barrier(crews)
                raise
        raise_first([self._errors[rank] for rank in sorted(self._errors)])

    def _barrier(self, crews: list[Crew]) -> None:
        tree, mail = self._tree, self._tree.mail
        for crew in crews:
            crew.writer = NOBODY
            if crew.inbox:
                mail.waiting.add(crew)
            elif mail.waiting:
                mail.waiting.discard(crew)
        if crews[0].group.threaded:
            tree.guard.parallel = False
            tree.staging.merge(crews)
        else:
            crews[0].handed.clear()
        self._invite(mail.sort(crews))

    def _run_side_by_side(self, turns: dict[Crew, list[Any]]) -> None:
        tree, waiting, offers = self._tree, deque(turns.items()), list[Offer]()
        begin, take_turn = tree.staging.begin, self._take_turn

        def take_turns() -> None:
            try:
                while True:
                    try:
                        crew, actors = waiting.popleft()
                    except IndexError:
                        return
                    begin(crew)
                    take_turn(crew, actors)
            finally:
                waiting.clear()  # which matters only after Ctrl-C
                here.crew = None

        tree.staging.prepare()
        tree.guard.parallel = True
        try:
            tree.pool.offer(take_turns, len(turns), offers)
            take_turns()
            for offer in offers:
                while not offer.withdraw(_WAIT):
                    pass
                if offer.error is not None:
                    raise offer.error
        except BaseException:
            waiting.clear()
            self._call_off(turns, offers)
            raise

    def _call_off(self, turns: dict[Crew, list[Any]], offers: list[Offer]) -> None:
        """A callback that does not end in time is left behind, and loses the right to write."""
        deadline = perf_counter() + _GRACE
        try:
            for actors in turns.values():
                self._tree.roster.dropped.update([id(node_of(actor)) for actor in actors])
            for offer in offers:
                offer.withdraw(max(deadline - perf_counter(), 0))
        finally:
            for offer in offers:
                if not offer.withdraw(0):
                    self._tree.pool.abandon(offer)

    def _take_turn(self, crew: Crew, actors: list[Any]) -> None:
        tree, thread = self._tree, get_ident()
        started = 0.0 if tree.spans is None else perf_counter()
        crew.writer, here.crew = thread, crew
        try:
            if crew.inbox:
                tree.mail.deliver(crew)
            self._call_each(actors)
            if crew.outbox:
                tree.mail.take_own(crew)
                tree.mail.deliver(crew)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._errors[crew.rank] = error
        finally:
            if crew.writer == thread:  # else this thread was left behind
                crew.writer = NOBODY
            if started and tree.spans is not None:
                tree.spans.append(Span(crew.title, "group", thread, started, perf_counter()))

    def _call_each(self, actors: list[Any]) -> None:
        dropped, dt = self._tree.roster.dropped, self._dt
        try:
            if self._number == PROCESS:
                for actor in actors:
                    if not (dropped and id(node_of(actor)) in dropped):
                        actor.process(dt)
            else:
                for actor in actors:
                    if not (dropped and id(node_of(actor)) in dropped):
                        actor.physics_process(dt)
        except (Exception, SystemExit) as error:
            error.add_note(f"in {CALLBACKS[self._number]}() of {wording.located(self._tree, node_of(actor))}")
            raise


def _ranked(crews: Iterable[Crew]) -> list[Crew]:
    return sorted(crews, key=lambda crew: crew.rank)
