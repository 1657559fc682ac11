"""The bound on memory: what is being worked on waits for room, and what is idle goes to disk.

A visit takes from `bodies` once, when its response is whole, and then from `workers` while it is
read. Whoever holds from `workers` waits for nothing else, so there is no deadlock. A download never
waits for room, so a slow host holds nothing that another needs.
"""

from hivecrawl.core import limits
from hivecrawl.crawling.spill_buffer import SpillBuffer
from hivecrawl.workers.byte_semaphore import ByteSemaphore


class Memory:
    def __init__(self, total: int = limits.BUDGET_MIB * limits.MIB) -> None:
        part = total // 24
        self.idle = SpillBuffer(5 * part)  # downloads under way, and visits that wait their turn
        self.bodies = ByteSemaphore(5 * part)  # responses, new and stored, until their visits end
        self.workers = ByteSemaphore(11 * part)  # reading; also a response that is no visit's own
        self.robots_bytes = 2 * part  # of parsed robots.txt files
        self.batch_bytes = part  # of one batch to the store, or of records from it

    def refuse_waiters(self) -> None:
        self.bodies.close()
        self.workers.close()
