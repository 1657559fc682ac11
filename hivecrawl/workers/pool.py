"""Worker processes that read bodies, and can be killed when one takes too much time or memory."""

import asyncio
import logging
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from itertools import accumulate
from typing import cast

from hivecrawl.core import limits
from hivecrawl.core.errors import TRACEBACKS
from hivecrawl.core.omissions import OmissionReport
from hivecrawl.core.pages import Page
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.extraction.jobs import NEEDS_MORE_MEMORY, ExplainJob, Job, JobBatch, Task
from hivecrawl.workers.byte_semaphore import ByteSemaphore
from hivecrawl.workers.handle import Worker
from hivecrawl.workers.pipes import Bug

_MOST_WORKERS = 8  # one event loop cannot feed more
_BACKLOG_FOR_ANOTHER_WORKER = 8
_BATCH_PAGES = 16
_ALONE = object()  # the result for a page whose batch failed
_PATIENCE_SECONDS = 1
_WATCH_SECONDS = 0.1
_FRESH_BYTES = 56 * limits.MIB  # a worker that has read only small pages
_BYTES_A_BYTE = 16  # a guess at what reading takes; the workers are measured as well
_LEAST_GROWTH = 16 * limits.MIB  # that is allowed, however small the budget
_ENDED = Reason(Cause.UNREADABLE, "it ended the process that was reading it")


class _CrowdedError(Exception):
    """The workers together grew too large, as a small file may unpack to a large one."""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


class Pool:
    """It starts with one worker and adds more only when work waits, so small crawls stay quick."""

    def __init__(
        self,
        size: int,
        deadline: Callable[[float], AbstractAsyncContextManager[object]],
        room: ByteSemaphore | None = None,
    ) -> None:
        """`deadline` works like asyncio.timeout."""
        self._size, self._deadline = size, deadline
        self._room = room or ByteSemaphore(limits.WORKER_BYTES)
        self._idle: asyncio.Queue[Worker] = asyncio.Queue()
        self._workers: set[Worker] = set()
        self._places_taken = self._backlog = self._asking = 0
        self._small: deque[tuple[Job, asyncio.Future[object]]] = deque()  # for the next batch
        self._is_collecting = False
        self._tasks: set[asyncio.Task[None]] = set()
        self._closed, self._has_work = threading.Event(), threading.Event()
        self._watcher = threading.Thread(target=self._watch_memory, name="memory", daemon=True)

    async def warm_up(self) -> None:
        if self._places_taken < self._size and not self._closed.is_set():
            self._idle.put_nowait(await self._start_worker())

    async def read(self, job: Job) -> Page | Reason:
        return cast(Page | Reason, await self._run(job))

    async def explain(self, job: ExplainJob) -> OmissionReport | Reason | None:
        return cast(OmissionReport | Reason | None, await self._run(job))

    async def _run(self, job: Task) -> object:
        holder, cost = object(), job.size * _BYTES_A_BYTE
        try:
            while await self._room.take(holder, cost):
                if isinstance(job, Job) and job.is_quick and cost < self._room.limit:
                    result = await self._in_batch(job)
                    if result is not _ALONE:
                        return result
                with suppress(_CrowdedError):
                    return await self._run_alone(job)
                cost = self._room.limit
            return _ENDED
        finally:
            self._room.release(holder)

    def _in_batch(self, job: Job) -> asyncio.Future[object]:
        """Small pages that wait go to a worker in one message, which saves both sides time."""
        result = asyncio.get_running_loop().create_future()
        self._small.append((job, result))
        if len(self._small) == _BACKLOG_FOR_ANOTHER_WORKER and self._places_taken < self._size:
            self._spawn(self.warm_up())
        self._collect()
        return result

    def _collect(self) -> None:
        if self._small and not self._is_collecting:
            self._is_collecting = True
            self._spawn(self._run_batch())

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _run_batch(self) -> None:
        """It never waits to fill up. If it fails, each page is read alone, and one is blamed."""
        worker = None
        with suppress(OSError):  # then each page alone meets the error
            worker = await self._free_worker()
        taken = [self._small.popleft() for _ in range(min(len(self._small), _BATCH_PAGES))]
        batch, results = JobBatch([job for job, _ in taken]), [_ALONE] * len(taken)
        self._is_collecting = False
        self._collect()
        try:
            if worker:
                with suppress(TimeoutError, MemoryError, EOFError, OSError):
                    answers = pickle.loads(await self._ask(worker, batch))
                    results = list(map(_result, answers, batch.jobs))
        finally:
            for (_, future), result in zip(taken, results, strict=True):
                if not future.done():
                    future.set_result(result)

    async def _run_alone(self, job: Task) -> object:
        for _ in range(2):  # a worker may have died for no fault of this page
            if (worker := await self._free_worker()) is None:
                break
            try:
                return _result(pickle.loads(await self._ask(worker, job)), job)
            except TimeoutError:
                detail = f"reading took over the limit of {job.seconds:.0f} s"
                return Reason(Cause.UNREADABLE, detail)
            except MemoryError:
                if worker.gives_way:
                    raise _CrowdedError from None
                return Reason(Cause.UNREADABLE, NEEDS_MORE_MEMORY)
            except (EOFError, OSError):
                pass
        return _ENDED

    async def _ask(self, worker: Worker, job: Task | JobBatch) -> bytes:
        """Gives a pickle, which may take as much memory again, once the worker is free or gone."""
        self._asking += 1
        self._has_work.set()
        try:
            async with self._deadline(job.seconds):
                answer = await worker.ask(job)
        except BaseException:
            await self._discard(worker)
            raise
        finally:
            self._asking -= 1
        if self._is_bloated(worker, job):
            await self._discard(worker)
        else:
            self._idle.put_nowait(worker)
        return answer

    def _is_bloated(self, worker: Worker, job: Task | JobBatch) -> bool:
        """A worker keeps much of the memory that a page took."""
        allowed = max(self._room.limit // 2 // self._size, _LEAST_GROWTH)
        may_be = max(worker.size - _FRESH_BYTES, job.size * _BYTES_A_BYTE) > allowed
        return worker.gives_way or (may_be and worker.measure() - _FRESH_BYTES > allowed)

    async def close(self) -> None:
        self._closed.set()
        self._has_work.set()
        for worker in list(self._workers):
            await self._discard(worker)

    async def _free_worker(self) -> Worker | None:
        if not self._idle.empty():
            return self._idle.get_nowait()
        self._backlog += 1
        try:
            is_pressing = self._backlog >= _BACKLOG_FOR_ANOTHER_WORKER or not self._places_taken
            while not self._closed.is_set():
                if is_pressing and self._places_taken < self._size:
                    return await self._start_worker()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_PATIENCE_SECONDS):
                        return await self._idle.get()
                is_pressing = True
            return None
        finally:
            self._backlog -= 1

    async def _start_worker(self) -> Worker:
        self._places_taken += 1
        worker = await Worker.start()
        if not self._watcher.ident:
            self._watcher.start()
        self._workers.add(worker)
        return worker

    async def _discard(self, worker: Worker) -> None:
        if worker in self._workers:
            self._workers.remove(worker)
            self._places_taken -= 1
            await worker.end()

    def _watch_memory(self) -> None:
        """On a thread, as a full output pipe can hold up the event loop."""
        while self._has_work.wait() and not self._closed.wait(_WATCH_SECONDS):
            self._has_work.clear()
            busy = sorted((w for w in self._workers.copy() if w.is_busy), key=Worker.measure)
            if self._asking or self._closed.is_set():
                self._has_work.set()
            if busy and busy[-1].size > limits.WORKER_BYTES:
                busy.pop().kill_as_too_large()
            growths = [worker.size - _FRESH_BYTES for worker in busy]
            for worker in busy[how_many_may_stay(growths[:-1], self._room.limit // 2) : -1]:
                worker.gives_way = True
                worker.kill_as_too_large()


def how_many_may_stay(growths: list[int], room: int) -> int:
    """Of the workers beside the largest, the smallest first. The others' pages are read again."""
    totals = accumulate(max(growth, 0) for growth in growths)
    return sum(total <= max(room, _LEAST_GROWTH) for total in totals)


def _result(result: object, job: Task) -> object:
    if isinstance(result, Bug):
        logging.getLogger(TRACEBACKS).debug("while reading %s\n%s", job.url, result.traceback)
        return Reason(Cause.INTERNAL, f"a bug in hivecrawl, not in the page: {result.error}")
    return result
