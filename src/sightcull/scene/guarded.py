"""Reading and writing the nodes in a store as the caller may: past the guard, and staged if need be."""

import threading
from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import NONE, ROW_MASK
from sightcull._store import fields
from sightcull._store.store import Store
from sightcull.scene.home import Home
from sightcull.scene.looks import AnyLook, Looks
from sightcull.scene.stepping.crew import Crew
from sightcull.scene.stepping.guard import Guard
from sightcull.scene.stepping.mail import Mail, Message
from sightcull.scene.stepping.staging import Staging
from sightcull.scene.stepping.zones import LOOSE, Zones

if TYPE_CHECKING:
    from sightcull.scene.detail.stage import Detail


class Guarded(Store, Home):
    lock: "threading.RLock"
    looks: Looks
    guard: Guard
    zones: Zones
    staging: Staging
    mail: Mail
    detail: "Detail | None"

    @abstractmethod
    def commit(self) -> None: ...

    def post(self, message: Message) -> None:
        self.mail.post(message)

    def may_write(self, row: int) -> bool:
        return self.guard.may_write(row)

    def records_for(self, row: int) -> Any:
        crew = self._staging_crew(row)
        return crew.target if crew is not None and fields.KIND.read(crew.target, row)[0] else self.records

    def _staging_crew(self, row: int) -> Crew | None:
        """The node's crew, if that is threaded and the caller is running it."""
        crew = self.guard.staging_caller()
        return crew if crew is not None and crew is self.zones.crew_at(row) else None

    def read_column(self, rows: NDArray[np.int64], field: fields.Field) -> NDArray[Any]:
        crew = self.guard.staging_caller()
        return self.column(field)[rows] if crew is None else self.staging.read_column(crew, rows, field)

    def write_all(
        self, ids: NDArray[np.int64], field: fields.Field, values: NDArray[Any], *, marks: bool
    ) -> None:
        """`values` has a row for each id, or one row for all."""
        if (crew := self.guard.admit_all(ids)) is not None:
            rows = ids & ROW_MASK
            detached = self.zones.numbers.take(rows) == LOOSE
            if not detached.any():
                self.staging.write_column(crew, rows, field, values)
                return
            values = np.broadcast_to(values, (len(ids), *values.shape[1:]))
            self.staging.write_column(crew, rows[~detached], field, values[~detached])
            ids, values = ids[detached], values[detached]
        with self.lock:
            if marks:
                self.write_column(ids, field, values)
            else:
                column = self.column(field)
                column[ids & ROW_MASK] = values.reshape(-1, *column.shape[1:])

    def stored_look(self, row: int) -> AnyLook | None:
        (number,) = fields.LOOK.read(self.records, row)
        return None if number == NONE else self.looks.items[number]

    def look_of(self, row: int) -> AnyLook | None:
        if self.guard.parallel and (crew := self._staging_crew(row)) and (row, "look") in crew.pending:
            look: AnyLook = crew.pending[row, "look"][0]
            return look
        return self.stored_look(row)

    def set_look(self, row: int, look: AnyLook) -> None:
        if (crew := self.guard.admit(row)) is not None:
            crew.pending[row, "look"], crew.has_staged_looks = (look, partial(self.set_look, row)), True
            return
        with self.lock:
            (old,) = fields.LOOK.read(self.records, row)
            new = self.looks.acquire(look)
            fields.LOOK.write(self.records, row, new)
            if self.detail is not None:
                self.detail.members.note_look(row, old, new)
            if old != NONE:
                self.looks.release(old)
            self.touched.add(row)

    def note_streamed(self, rows: NDArray[np.int64]) -> None:
        if self.detail is not None:
            self.detail.members.note_new(rows)

    def refresh_look(self, row: int) -> None:
        if self.guard.admit(row) is None:  # else the content is in a staged look
            with self.lock:
                (number,) = fields.LOOK.read(self.records, row)
                self.looks.flat.install(number, self.looks.items[number])
                self.touched.add(row)

    def note_switch(self, row: int) -> None:
        if (crew := self.guard.admit(row)) is not None:
            crew.pending[row, "switch"] = row, self.note_switches
            return
        with self.lock:
            self.note_switches(row)

    def bounds_of(self, row: int) -> NDArray[np.float64] | None:
        if (crew := self._staging_crew(row)) is not None and (row, "bounds") in crew.pending:
            bounds = crew.pending[row, "bounds"][0]
            return None if bounds is None else np.array(bounds)
        return self.custom_bounds(row)

    def set_bounds(self, row: int, bounds: NDArray[np.float64] | None) -> None:
        if (crew := self.guard.admit(row)) is not None:
            crew.pending[row, "bounds"] = bounds, partial(self.set_bounds, row)
            return
        with self.lock:
            self.set_custom_bounds(row, bounds)

    def world_of(self, row: int) -> tuple[float, ...]:
        if self.guard.parallel and (crew := self.guard.caller()) is not None:
            return tuple(self.staging.worlds(crew, np.array([row])).ravel().tolist())
        with self.lock:
            world = self.composed_world(row) if self.has_changes else None
            if world is None:
                self.commit()
                world = self.resolved_world(row)
            return world
