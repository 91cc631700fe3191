/* The kernels for software events, which run on every CPU. */
#include "validate.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static void touch_pages(long rounds)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (size_t)rounds * page;
    char *pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED)
        err(EXIT_FAILURE, "cannot map %ld pages", rounds);
    /* A huge page would serve many touches with one fault. */
    madvise(pages, size, MADV_NOHUGEPAGE);
    /* This comes after MADV_NOHUGEPAGE, or khugepaged could first merge these pages and their
     * neighbours into a huge one. */
    if (mprotect(pages, size, PROT_READ | PROT_WRITE) != 0)
        err(EXIT_FAILURE, "cannot get pages to touch");
    for (size_t offset = 0; offset < size; offset += page)
        ((volatile char *)pages)[offset] = 1;
    munmap(pages, size);
}

static void sleep_briefly(long rounds)
{
    for (long i = 0; i < rounds; i++)
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
}

static long long cpu_time_ns(void)
{
    struct timespec now;

    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0)
        err(EXIT_FAILURE, "cannot read the thread's CPU time");
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void stay_busy(long rounds)
{
    long long end = cpu_time_ns() + rounds * 1000000LL;

    while (cpu_time_ns() < end)
        continue;
}

const struct kernel system_kernels[] = {
    {"touch_pages", touch_pages, .kind = PAGE_TOUCHES},
    {"sleeps", sleep_briefly, .kind = SLEEPS},
    {"busy_ms", stay_busy, .kind = BUSY_MILLISECONDS},
    {0},
};
