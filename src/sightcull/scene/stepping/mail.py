"""Messages between groups. They change hands only at barriers, in the order of their senders' groups."""

from collections import deque
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from sightcull._interrupts import calls_users
from sightcull.errors import RemovedNodeError
from sightcull.scene.home import is_gone
from sightcull.scene.stepping import wording
from sightcull.scene.stepping.crew import Crew

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

# A node, a call and its arguments. With no call, it asks to remove the node, or the `Nodes` that follow.
Message: TypeAlias = tuple[Any, Callable[..., Any] | None, tuple[Any, ...]]
Letter: TypeAlias = tuple[int, Message]  # numbered, so that readdressing keeps the order


class Mail:
    def __init__(self, tree: "Tree") -> None:
        self._tree = tree
        self._from_outside: deque[Message] = deque()  # outside any turn, that is
        self._strays: list[Letter] = []
        self._count = 0
        self._addressed: set[Crew] = set()  # their inboxes may be empty again
        self.misaddressed = False  # whether nodes have changed crew since the last barrier
        self.removals: deque[Any] = deque()

    def post(self, message: Message) -> None:
        self._from_outside.append(message)

    def waiting(self) -> set[Crew]:
        """The crews that have mail."""
        if self._addressed:
            self._addressed = {crew for crew in self._addressed if crew.inbox}
        return self._addressed

    def sort(self, senders: Iterable[Crew] = ()) -> set[Crew]:
        """At a barrier, put what was sent in the inboxes. Returns the crews that got something."""
        addressed: set[Crew] = set()
        if self.misaddressed:
            self._readdress(addressed)
        for sender in senders:
            if sender.outbox:
                messages, sender.outbox = sender.outbox, []
                for message in messages:
                    self._file((self._count, message), addressed)
                    self._count += 1
        for letter in self._take_from_outside() if self._from_outside else ():
            self._file(letter, addressed)
        return addressed

    def _take_from_outside(self) -> list[Letter]:
        """No more than are there now, however fast other threads send."""
        first, self._count = self._count, self._count + len(self._from_outside)
        return [(number, self._from_outside.popleft()) for number in range(first, self._count)]

    def _readdress(self, addressed: set[Crew]) -> None:
        letters, self._strays, self.misaddressed = self._strays, [], False
        for crew in self._addressed:
            letters += crew.inbox
            crew.inbox.clear()
        self._addressed.clear()
        for letter in sorted(letters, key=itemgetter(0)):
            self._file(letter, addressed)

    def forward(self) -> None:
        """Nodes have just left for another scene, and their mail goes with them."""
        self._strays += self._take_from_outside()
        self.misaddressed, leaving = True, list[Letter]()
        for letters in (self._strays, *(crew.inbox for crew in self._addressed)):
            everything = list(letters)
            letters.clear()
            for letter in everything:
                (leaving if self._crew_of(letter[1][0]) is None else letters).append(letter)
        for _, message in sorted(leaving, key=itemgetter(0)):
            message[0]._sc_home.post(message)

    def _file(self, letter: Letter, addressed: set[Crew]) -> None:
        node, call, arguments = message = letter[1]
        if (crew := self._crew_of(node)) is None:
            node._sc_home.post(message)
        elif call is None:
            self.removals.append(arguments[0] if arguments else node)
        else:
            self._addressed.add(crew)
            crew.inbox.append(letter)
            addressed.add(crew)

    def _crew_of(self, node: Any) -> Crew | None:
        """The root's group receives for detached and removed nodes. None for one that moved elsewhere."""
        zones = self._tree.zones
        if node._sc_home is self._tree:
            return zones.root if node._sc_desk is zones.loose else node._sc_desk
        return zones.root if is_gone(node) else None

    def take_own(self, crew: Crew) -> None:
        """Move what a crew has sent to itself into its inbox."""
        others = []
        for message in crew.outbox:
            if message[1] is not None and self._crew_of(message[0]) is crew:
                crew.inbox.append((self._count, message))
            else:
                others.append(message)
        crew.outbox = others

    @calls_users
    def deliver(self, crew: Crew) -> None:
        """In the crew's turn. If a call raises, the rest wait for the next."""
        while crew.inbox:
            letter = crew.inbox.popleft()
            node, call, arguments = letter[1]
            if node._sc_desk is not crew and self._crew_of(node) is not crew:
                self._strays.append(letter)  # an earlier call has moved the node
                self.misaddressed = True
                continue
            assert call is not None
            was_removed = is_gone(node)
            try:
                call(*arguments)
            except BaseException as error:
                # The sender could not know that the node would go.
                if not (was_removed and isinstance(error, RemovedNodeError)):
                    self._addressed.add(crew)
                    wording.add_note(error, f"in a deferred call to {wording.located(self._tree, node)}")
                    raise
