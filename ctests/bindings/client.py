"""Counts through the package, and leaves a report."""
import mmap

import tally


@tally.region
def touch(pages):
    memory = mmap.mmap(-1, pages * mmap.PAGESIZE, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    for at in range(0, len(memory), mmap.PAGESIZE):
        memory[at] = 1
    return pages


@tally.region("named")
def fail():
    tally.EventSet("NO_SUCH_EVENT")


with tally.region("outer"):
    counters = tally.EventSet("faults", "task-clock")
    for _ in range(3):
        with counters:
            assert touch(1000) == 1000
        assert counters.values["faults"].value // 100 == 10, counters.values
        assert counters.values["faults"].quality is tally.Quality.EXACT
try:
    fail()
    raise AssertionError("an unknown event was taken")
except tally.Error as error:
    assert error.code == -7 and "NO_SUCH_EVENT" in str(error)
