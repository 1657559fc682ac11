import asyncio
import random

import pytest

from hivecrawl.workers.byte_semaphore import ByteSemaphore


async def asking(room, **sizes):
    tasks = {name: asyncio.create_task(room.take(name, size)) for name, size in sizes.items()}
    await asyncio.sleep(0)
    return tasks


async def granted(tasks):
    await asyncio.sleep(0)
    return [name for name, task in tasks.items() if task.done() and task.result()]


def test_huge_bodies_go_one_at_a_time_and_small_ones_pass_them():
    async def run():
        room = ByteSemaphore(800)
        tasks = await asking(room, huge=9000, vast=9000, middling=200, small=100, late=1)
        assert await granted(tasks) == ["huge", "small"]
        room.release("huge")
        assert await granted(tasks) == ["huge", "vast", "small"]
        room.close()
        assert await asyncio.gather(tasks["middling"], room.take("new", 1)) == [False, False]

    asyncio.run(run())


def test_a_stream_of_small_bodies_does_not_keep_a_large_one_out():
    async def run():
        room = ByteSemaphore(800)
        tasks = await asking(room, first=300, large=700)
        for number in range(50):
            asyncio.ensure_future(room.take(number, 40))  # noqa: RUF006
            await asyncio.sleep(0)
            room.release(number - 5)
        room.release("first")
        assert await granted(tasks) == ["first", "large"]

    asyncio.run(run())


@pytest.mark.parametrize("seed", range(10))
def test_it_is_never_overdrawn_and_serves_all_who_stay(seed):
    chance, room, served = random.Random(seed), ByteSemaphore(1000), set()

    async def use(holder):
        for _ in range(chance.randrange(30)):
            await asyncio.sleep(0)
        try:
            assert await room.take(holder, int(chance.lognormvariate(4, 2)))
            for _ in range(chance.randrange(5)):
                assert 0 <= room.used <= room.limit
                room.shrink(holder, chance.randrange(1000))
                await asyncio.sleep(0)
            served.add(holder)
        finally:
            room.release(holder)

    async def run():
        tasks = [asyncio.create_task(use(holder)) for holder in range(100)]
        for task in tasks[:20]:
            await asyncio.sleep(0)
            task.cancel()
        await asyncio.wait_for(asyncio.gather(*tasks[20:]), 10)

    asyncio.run(run())
    assert served >= set(range(20, 100))
    assert (room.used, room.has_waiters) == (0, False)
