"""Worker processes that read bodies, and can be killed when one takes too much time or memory."""

import asyncio
import logging
import os
import pickle
import threading
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from itertools import accumulate
from typing import cast

from hivecrawl.core import limits
from hivecrawl.core.errors import TRACEBACKS
from hivecrawl.core.omissions import OmissionReport
from hivecrawl.core.pages import Page
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.extraction.jobs import NEEDS_MORE_MEMORY, ExplainJob, Job, Task
from hivecrawl.workers.byte_semaphore import ByteSemaphore
from hivecrawl.workers.handle import Worker
from hivecrawl.workers.pipes import Bug

_MOST_WORKERS = 8  # one event loop cannot feed more
_BACKLOG_FOR_ANOTHER_WORKER = 8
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
        self._places_taken = self._backlog = 0
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch_memory, name="memory", daemon=True)

    async def warm_up(self) -> None:
        self._idle.put_nowait(await self._start_worker())

    async def read(self, job: Job) -> Page | Reason:
        return cast(Page | Reason, await self._run(job))

    async def explain(self, job: ExplainJob) -> OmissionReport | Reason | None:
        return cast(OmissionReport | Reason | None, await self._run(job))

    async def _run(self, job: Task) -> object:
        holder, cost = object(), job.size * _BYTES_A_BYTE
        try:
            while await self._room.take(holder, cost):
                with suppress(_CrowdedError):
                    return await self._run_in_worker(job)
                cost = self._room.limit
            return _ENDED
        finally:
            self._room.release(holder)

    async def _run_in_worker(self, job: Task) -> object:
        seconds = job.seconds
        for _ in range(2):  # a worker may have died for no fault of this page
            if (worker := await self._free_worker()) is None:
                break
            try:
                async with self._deadline(seconds):
                    answer = await worker.ask(job)
            except TimeoutError:
                await self._discard(worker)
                return Reason(Cause.UNREADABLE, f"reading took over the limit of {seconds:.0f} s")
            except MemoryError:
                await self._discard(worker)
                if worker.gives_way:
                    raise _CrowdedError from None
                return Reason(Cause.UNREADABLE, NEEDS_MORE_MEMORY)
            except (EOFError, OSError):
                await self._discard(worker)
            else:
                if self._is_bloated(worker, job):
                    await self._discard(worker)
                else:
                    self._idle.put_nowait(worker)
                return _result(answer, job)  # only now, as this may take as much again
        return _ENDED

    def _is_bloated(self, worker: Worker, job: Task) -> bool:
        """A worker keeps much of the memory that a page took."""
        allowed = max(self._room.limit // 2 // self._size, _LEAST_GROWTH)
        may_be = max(worker.size - _FRESH_BYTES, job.size * _BYTES_A_BYTE) > allowed
        return worker.gives_way or (may_be and worker.measure() - _FRESH_BYTES > allowed)

    async def close(self) -> None:
        self._closed.set()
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
        while not self._closed.wait(_WATCH_SECONDS):
            busy = sorted((w for w in self._workers.copy() if w.is_busy), key=Worker.measure)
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


def _result(answer: bytes, job: Task) -> object:
    result = pickle.loads(answer)
    if isinstance(result, Bug):
        logging.getLogger(TRACEBACKS).debug("while reading %s\n%s", job.url, result.traceback)
        return Reason(Cause.INTERNAL, f"a bug in hivecrawl, not in the page: {result.error}")
    return result
