"""One bake: which models need work, what comes of it, and the scene."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sightcull.bake import meshopt
from sightcull.bake.destination import SCENE, Destination
from sightcull.bake.dispatch import Job, outcomes
from sightcull.bake.footprint import memory_to_bake
from sightcull.bake.records import Record, file_digest, level_files
from sightcull.bake.report import BakedModel, BakeReport
from sightcull.bake.settings import Settings
from sightcull.bake.sources import digest
from sightcull.bake.task import Baked, Task
from sightcull.errors import FormatError, SightcullError
from sightcull.formats.limits import Limits
from sightcull.formats.resources import Folder, read_file
from sightcull.formats.web_addresses import is_web, without_password

Progress = Callable[[int, int, BakedModel], object]

_SCENE_SECONDS = 5.0  # a long bake can be looked at on its way, and a killed one has a scene


def bake_all(
    sources: Sequence[str],
    folder: Path,
    settings: Settings,
    *,
    executor: Executor | None,
    workers: int | None,
    progress: Progress | None,
    limits: Limits,
) -> BakeReport:
    """`bake_levels` for arguments that are checked. It issues no warnings."""
    if executor is None:
        meshopt.require()
    warnings: list[str] = []
    destination = Destination(folder, warnings.append)
    with destination.opened():
        run = _Run(sources, destination, settings, progress, warnings.append)
        try:
            with closing(outcomes(run.jobs(limits), executor, workers, warnings.append)) as ended:
                for task, outcome in ended:
                    run.take(task, outcome)
        except BaseException:
            with suppress(SightcullError):
                run.write_scene()
            raise
        run.write_scene()
    report = BakeReport(folder / SCENE, run.models(), tuple(warnings))
    if not report.models:
        raise FormatError(f"{sources[0]}: it is a level that was baked into {folder}, and not a source")
    if len(report.failed) == len(report.models):
        first, *others = report.failed
        more = f" (and {len(others)} more failed, so nothing was baked)" if others else ""
        raise FormatError(f"{first.source}: {first.error}{more}")
    return report


class _Run:
    def __init__(
        self,
        sources: Sequence[str],
        destination: Destination,
        settings: Settings,
        progress: Progress | None,
        warn: Callable[[str], None],
    ) -> None:
        self._destination, self._settings, self._progress = destination, settings, progress
        self._stored_settings: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(settings._asdict()))
        self._by_source = {record.source: record for record in destination.records.values()}
        self._ended: dict[Path, BakedModel] = {}
        self._scene_due = time.monotonic() + _SCENE_SECONDS
        self._given: dict[Path, str] = {}
        own = {
            self._real(level.file): level_digest
            for record in destination.records.values()
            for level, level_digest in zip(record.levels, record.digests, strict=False)
        }
        for source in sources:
            # A link's buffers and images are beside the link, so only its folder is resolved.
            path = Path(os.path.realpath(Path(source).parent), Path(source).name)
            if path in own and file_digest(path) == own[path]:  # as `bake *.glb -o .` gives, the second time
                warn(f"{path.name} is a level that was baked here, and is passed over")
            else:
                self._given.setdefault(path, without_password(source))
        self._inputs = {Path(os.path.realpath(path)) for path in self._given}
        self._addresses = {destination.address(path) for path in self._given}

    def _real(self, file: str) -> Path:
        return Path(os.path.realpath(self._destination.folder), file)

    def models(self) -> tuple[BakedModel, ...]:
        return tuple(self._ended[path] for path in self._given)

    def jobs(self, limits: Limits) -> list[Job]:
        jobs = []
        for path, source in self._given.items():
            try:
                if is_web(source):
                    raise FormatError("only local files are baked; download it first")
                content = read_file(path, limits)
            except (FormatError, MemoryError) as error:
                self._end(
                    path, BakedModel(source, "failed", error=str(error) or "there is not enough memory")
                )
                continue
            source_digest = digest(content)
            record = self._record(path, source_digest)
            if self._is_current(record, path, source_digest):
                self._end(path, BakedModel(source, "unchanged", record.levels, record.warnings))
            elif clash := [file for file in level_files(record.name) if self._is_input(self._real(file))]:
                self._end(
                    path, BakedModel(source, "failed", error=f"it would overwrite the input {clash[0]}")
                )
            else:
                task = Task(str(path), source_digest, record.name, self._settings, limits)
                jobs.append(Job(task, memory_to_bake(content, path.parent, limits)))
        return jobs

    def _is_input(self, path: Path) -> bool:
        return (
            path in self._inputs or path in self._given or self._destination.address(path) in self._by_source
        )

    def _record(self, path: Path, source_digest: str) -> Record:
        destination = self._destination
        address = destination.address(path)
        if address in self._by_source:
            return self._by_source[address]
        for record in destination.records.values():
            is_twin = record.source_digest == source_digest and record.source not in self._addresses
            if is_twin and not os.path.lexists(self._real(record.source)) and _has_files(record, path):
                moved = replace(record, source=address)
                destination.store(moved, {})
                return moved
        return destination.new_record(path)

    def _is_current(self, record: Record, path: Path, source_digest: str) -> bool:
        if (record.source_digest, record.settings) != (source_digest, self._stored_settings):
            return False
        found = tuple(file_digest(self._real(file)) for file in level_files(record.name))
        return found == record.digests and _has_files(record, path)

    def take(self, task: Task, outcome: Baked | str) -> None:
        path = Path(task.path)
        if isinstance(outcome, str):
            self._end(path, BakedModel(self._given[path], "failed", error=outcome))
            return
        record = replace(
            self._destination.records[task.name],
            source_digest=task.digest,
            files=outcome.files,
            settings=self._stored_settings,
            levels=tuple(outcome.levels),
            digests=tuple(map(digest, outcome.contents)),
            bounds=tuple(map(tuple, outcome.bounds)),
            origin=outcome.origin,
            warnings=tuple(outcome.warnings),
        )
        self._destination.store(record, dict(zip(level_files(task.name), outcome.contents, strict=True)))
        self._end(path, BakedModel(self._given[path], "baked", record.levels, record.warnings))
        if time.monotonic() > self._scene_due:
            self.write_scene()

    def _end(self, path: Path, model: BakedModel) -> None:
        self._ended[path] = model
        if self._progress is not None:
            self._progress(len(self._ended), len(self._given), model)

    def write_scene(self) -> None:
        if any(model.status != "failed" for model in self._ended.values()):
            self._destination.write_scene()
        self._scene_due = time.monotonic() + _SCENE_SECONDS


def _has_files(record: Record, path: Path) -> bool:
    """Whether the buffers and images of the source at `path` are those that were baked."""
    try:
        folder = Folder(path.parent)
        return all(file_digest(Path(folder.identity(uri))) == known for uri, known in record.files.items())
    except FormatError:
        return False
