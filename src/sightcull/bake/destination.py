"""The folder that a bake writes into. A file there is whole or absent, and none but our own is replaced."""

import errno
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from sightcull.bake.records import VERSION, Record, file_digest, level_files, plain_name
from sightcull.bake.voyager import files_if_untouched, scene_document
from sightcull.bake.writing import writing
from sightcull.errors import BadValueError

SCENE = "scene.svx.json"
_OWN_FOLDER, _RECORD, _DRAFT = ".sightcull", "-record.json", ".draft"


class Destination:
    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.folder, self._own, self._warn = folder, folder / _OWN_FOLDER, warn
        self.records: dict[str, Record] = {}  # by name
        self._taken: set[str] = set()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """For one bake at a time. If that stores nothing, a folder that was not there is gone again."""
        with writing(self.folder):
            if self.folder.exists() and not self.folder.is_dir():
                raise BadValueError(f"cannot write into {self.folder}: it is not a folder")
            if os.path.lexists(self.folder / SCENE) and not any(self._own.glob(f"*{_RECORD}")):
                raise BadValueError(
                    f"{self.folder / SCENE}: no bake into this folder wrote it, so it is not replaced; "
                    "move it away, or choose another folder"
                )
            made = [path for path in (self._own, *self._own.parents) if not path.exists()]
            self._own.mkdir(parents=True, exist_ok=True)
            lock = (self._own / "lock").open("ab")
        with lock:
            if not _locked(lock.fileno()):
                raise BadValueError(f"cannot write into {self.folder}: another bake is at work there")
            try:
                with writing(self.folder):
                    self._read()
                yield
            finally:
                with suppress(OSError):
                    if made and len(list(self._own.iterdir())) == 1:
                        (self._own / "lock").unlink()
                        for path in made:
                            path.rmdir()

    def _read(self) -> None:
        for draft in self._own.glob(f"*{_DRAFT}"):  # left by a bake that was killed
            draft.unlink()
        for path in sorted(self._own.glob(f"*{_RECORD}")):
            name = path.name.removesuffix(_RECORD)
            try:
                fields = json.loads(path.read_bytes())
                is_later = fields["version"] > VERSION
                if not is_later:
                    self.records[name] = msgspec.convert(fields | {"name": name}, Record)
            except (ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError):
                self._warn(f"{_OWN_FOLDER}/{path.name} is damaged, so its model must be baked again")
                continue
            if is_later:
                raise BadValueError(f"cannot write into {self.folder}: a later sightcull has baked there")
        self._taken = {path.name.casefold() for path in self.folder.iterdir()}
        self._taken |= {file.casefold() for name in self.records for file in level_files(name)}

    def address(self, source: Path) -> str:
        """How records name a source, so that the two may be moved together."""
        try:
            return Path(os.path.relpath(source, self.folder.resolve())).as_posix()
        except ValueError:  # it is on another drive
            return source.as_posix()

    def new_record(self, source: Path) -> Record:
        stem = plain_name(source.stem)
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        name = next(name for name in names if self._taken.isdisjoint(level_files(name.casefold())))
        self._taken.update(level_files(name.casefold()))
        # The first gap, so that a resumed bake lays out the same scene, whichever models were done.
        orders = {record.order for record in self.records.values()}
        order = next(order for order in itertools.count() if order not in orders)
        record = self.records[name] = Record(VERSION, name, self.address(source), order)
        return record

    def store(self, record: Record, contents: Mapping[str, bytes]) -> None:
        """The record comes last, since it is what says that the levels are done."""
        path = self._own / f"{record.name}{_RECORD}"
        if not path.exists():
            self._write({path: _as_json(Record(VERSION, record.name, record.source, record.order))})
        # The new digests count too, since a killed bake may have written those files but not their record.
        ours = {*self.records[record.name].digests, *record.digests}
        for level in (self.folder / file for file in contents):
            with writing(level):
                if level.is_file() and file_digest(level) not in ours:
                    self._keep(level.name, level.read_bytes(), "was changed since it was baked")
        self._write({self.folder / file: each for file, each in contents.items()} | {path: _as_json(record)})
        self.records[record.name] = record

    def write_scene(self) -> None:
        """Of all models whose files are there, whichever bake made them."""
        path = self.folder / SCENE
        with writing(path):
            records = [
                record
                for record in sorted(self.records.values(), key=lambda record: record.order)
                if any((self.folder / level.file).exists() for level in record.levels)
            ]
            if not records:
                return
            content = scene_document(records)
            if os.path.lexists(path):
                old = path.read_bytes() if path.is_file() else None
                if old == content:
                    return
                self._keep_if_needed(old, {level.file for record in records for level in record.levels})
        self._write({path: content})

    def _keep_if_needed(self, old: bytes | None, listed: set[str]) -> None:
        if old is None:
            raise BadValueError(f"cannot write {self.folder / SCENE}: it is not a plain file")
        files = files_if_untouched(old)
        if files is not None and not any((self.folder / file).exists() for file in files - listed):
            return
        why = (
            "was changed since it was baked" if files is None else "lists models of which there is no record"
        )
        self._keep(SCENE, old, why)

    def _keep(self, name: str, content: bytes, why: str) -> None:
        copies = (self.folder / name.replace(".", f"-{number}.", 1) for number in itertools.count(1))
        copy = next(path for path in copies if not os.path.lexists(path))
        self._write({copy: content})
        self._warn(f"{name} {why}; that version is kept as {copy.name}")

    def _write(self, files: Mapping[Path, bytes]) -> None:
        """None is replaced until all are on the disk."""
        drafts = {path: self._own / f"{path.name}{_DRAFT}" for path in files}
        try:
            for path, content in files.items():
                with writing(path), drafts[path].open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            for path, draft in drafts.items():
                with writing(path):
                    draft.replace(path)
        finally:
            for draft in drafts.values():
                with suppress(OSError):
                    draft.unlink()


def _as_json(record: Record) -> bytes:
    return json.dumps(msgspec.to_builtins(record), indent=1).encode()  # msgspec's own refuses some file names


def _locked(descriptor: int) -> bool:
    """The system lets go when the process ends, so a killed bake blocks no other."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)  # some shared storage has no locks
    return True
