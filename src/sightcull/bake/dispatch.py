"""Tasks onto an executor, as many at once as fit, and past workers that die."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from queue import Empty, SimpleQueue
from typing import NamedTuple

from sightcull._machine import usable_cores
from sightcull.bake.cluster import is_lost
from sightcull.bake.footprint import memory_for_workers
from sightcull.bake.processes import Processes, WorkerDiedError
from sightcull.bake.task import Baked, Task, run_task
from sightcull.errors import BadValueError

_GLANCE = 0.2  # seconds between looks at whether the executor still lives


class Job(NamedTuple):
    task: Task
    memory: int
    is_retry: bool = False


def outcomes(
    jobs: Iterable[Job], executor: Executor | None, cores: int | None, warn: Callable[[str], None]
) -> Generator[tuple[Task, Baked | str]]:
    """Each task with its levels or its error, as it ends.

    A task whose worker fails is tried once more, alone: its neighbours may have been the cause.
    """
    waiting, running = deque(jobs), dict[Future[Baked | str], Job]()
    ended: SimpleQueue[Future[Baked | str]] = SimpleQueue()
    cores, memory = cores or usable_cores(), memory_for_workers()
    is_local = executor is None

    def has_room(job: Job) -> bool:
        others = running.values()
        if job.is_retry or any(other.is_retry for other in others):
            return not running
        if not is_local or not running:
            return True
        return len(running) < cores and job.memory + sum(other.memory for other in others) <= memory

    def go_local() -> None:
        nonlocal is_local
        if not is_local:
            warn("the executor broke, as when a process dies, so the rest was baked in local processes")
        is_local = True

    with ExitStack() as stack:
        local = stack.enter_context(Processes(cores))
        stack.callback(lambda: [future.cancel() for future in running])
        while waiting or running:
            if not is_local and is_lost(executor):
                go_local()
                waiting.extend(running.values())
                waiting, running = deque(job._replace(is_retry=False) for job in waiting), {}
            while waiting and has_room(waiting[0]):
                job = waiting[0]
                abreast = 1 if job.is_retry else min(len(waiting) + len(running), memory // job.memory)
                task = job.task._replace(threads=math.ceil(cores / max(abreast, 1)) if is_local else 1)
                try:
                    future = (local if is_local or executor is None else executor).submit(run_task, task)
                except BrokenExecutor:
                    go_local()
                    continue
                except Exception as error:
                    raise BadValueError(f"the executor takes no work: {error}") from error
                running[future] = waiting.popleft()
                future.add_done_callback(ended.put)
            try:
                future = ended.get(timeout=_GLANCE)
                job = running.pop(future)
            except (Empty, KeyError):  # the second is a future that was given up
                continue
            if not future.cancelled() and future.exception() is None:
                yield job.task, future.result()
            elif not future.cancelled() and isinstance(future.exception(), BrokenExecutor):
                go_local()
                waiting.append(job)
            elif job.is_retry and (is_local or not is_lost(executor)):
                yield job.task, _cause(future)
            else:
                waiting.append(job._replace(is_retry=True))


def _cause(future: Future[Baked | str]) -> str:
    if future.cancelled():
        return "the executor cancelled its task"
    error = future.exception()
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, WorkerDiedError):
        return f"{error} (is there enough memory?)"
    return f"its worker failed: {type(error).__name__}: {error}"
