#include "support/test.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void run_loop(long long passes)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(passes) : : "cc");
#elif defined(__x86_64__)
    __asm__ volatile("1: sub $1, %0\n jnz 1b" : "+r"(passes) : : "cc");
#else
    while (--passes)
        __asm__ volatile("");
#endif
}

#ifdef __SANITIZE_THREAD__
/* ThreadSanitizer's versions write to its shadow of the whole range. */
#define mmap(...) ((void *)syscall(SYS_mmap, __VA_ARGS__))
#define munmap(...) syscall(SYS_munmap, __VA_ARGS__)
#endif

/* A sanitizer would also touch its shadow of each page. */
UNSANITIZED void touch_pages(long long count)
{
    /* qemu-user would pick a new place each time, and fault in its own tables for it. */
    static _Thread_local char *last_place;
    size_t page = sysconf(_SC_PAGESIZE), size = count * page;
    char *memory = last_place =
        mmap(last_place, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);

    if (memory == MAP_FAILED)
        test_fail(CHECK_SITE("mmap"), "failed");
    /*
     * A huge page would serve many touches with one fault. Memory that is writable before this call
     * may merge with a neighbour, and khugepaged then makes one of both.
     */
    madvise(memory, size, MADV_NOHUGEPAGE);
    mprotect(memory, size, PROT_READ | PROT_WRITE);
    for (size_t offset = 0; offset < size; offset += page) {
        ((volatile char *)memory)[offset] = 1;
        /* The emulations' handlers raise a second signal. */
        take_deferred_signals();
        take_deferred_signals();
    }
    munmap(memory, size);
}

long long thread_cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

void burn_cpu(long long nanoseconds)
{
    for (long long end = thread_cpu_ns() + nanoseconds; thread_cpu_ns() < end;)
        pass_time(100000);
}

static long voluntary_switches(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* On a busy machine a short sleep may be over before the thread has left the CPU. */
void sleep_times(long long count)
{
    for (long long end = voluntary_switches() + count; voluntary_switches() < end;)
        usleep(200);
}

static void move_blocks(long long count, bool writes)
{
    static char block[IO_BLOCK];
    int fd = open("/dev/zero", O_RDWR | O_CLOEXEC);

    while (count-- > 0)
        CHECK_EQ(writes ? write(fd, block, IO_BLOCK) : read(fd, block, IO_BLOCK), IO_BLOCK);
    CHECK_OK(close(fd));
}

void write_blocks(long long count)
{
    move_blocks(count, true);
}

void read_blocks(long long count)
{
    move_blocks(count, false);
}
