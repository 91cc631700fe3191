#include "unit/scripted_kernel.h"

#include "support/test.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The C library's name for the call, where off_t was widened. */
#ifdef _FILE_OFFSET_BITS
#define __real_mmap __real_mmap64
#define __wrap_mmap __wrap_mmap64
#endif

long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);
void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);

struct kernel_script kernel_script;

static bool is_scripted;
static struct scripted_event events[512];
static int event_count;

void use_scripted_kernel(void)
{
    need_perf_event();
    use_fake_counters();
    is_scripted = true;
}

struct scripted_event *scripted_event(uint64_t config)
{
    for (int i = event_count - 1; i >= 0; i--)
        if (events[i].attr.config == config)
            return &events[i];
    test_fail(CHECK_SITE("the event"), "was never opened");
}

int open_scripted_events(const struct scripted_event **found, int capacity)
{
    int count = 0;

    for (int i = 0; i < event_count && count < capacity; i++) {
        __u64 id;
        /* The disabled sibling of a hybrid CPU's clock counts nothing. */
        if (events[i].attr.disabled && events[i].leader >= 0)
            continue;
        if (ioctl(events[i].fd, PERF_EVENT_IOC_ID, &id) == 0 && id == events[i].id)
            found[count++] = &events[i];
    }
    return count;
}

static int refusal(const struct perf_event_attr *attr)
{
    if (attr->precise_ip > kernel_script.highest_precision)
        return EOPNOTSUPP;
    if (attr->precise_ip && !attr->sample_period)
        return EINVAL;
    if (kernel_script.has_no_interrupt && attr->sample_period)
        return EOPNOTSUPP;
    if (kernel_script.is_old && attr->inherit &&
        (attr->inherit_thread || (attr->read_format & PERF_FORMAT_GROUP)))
        return EINVAL;
    return attr->config1 ? kernel_script.config1_error : 0;
}

/* In the order of that kernel's checks. Each limit is the first value that it does not know. */
static int refusal_of_linux_4_18(const struct perf_event_attr *attr)
{
    enum { SAMPLE_LIMIT = 1 << 20, FORMAT_LIMIT = 1 << 4, SOFTWARE_LIMIT = 11 };

    for (size_t at = PERF_ATTR_SIZE_VER5; at < attr->size; at++)
        if (((const char *)attr)[at])
            return E2BIG;
    if (attr->ksymbol || attr->bpf_event || attr->aux_output || attr->cgroup || attr->text_poke ||
        attr->build_id || attr->inherit_thread || attr->remove_on_exec || attr->sigtrap ||
        attr->unused_flags || attr->sample_type >= SAMPLE_LIMIT ||
        attr->read_format >= FORMAT_LIMIT)
        return EINVAL;
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config >= SOFTWARE_LIMIT)
        return ENOENT;
    /* The upper half names a kind of core only from Linux 5.13 on. */
    return attr->type == PERF_TYPE_HARDWARE && attr->config >> 32 ? EINVAL : 0;
}

static long open_stand_in(const struct perf_event_attr *attr, long tid, int cpu, int leader,
                          long flags)
{
    struct perf_event_attr faults = kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);

    if (refusal(attr)) {
        errno = refusal(attr);
        return -1;
    }
    faults.disabled = attr->disabled;
    faults.inherit = attr->inherit;
    faults.exclude_user = attr->exclude_user && attr->exclude_kernel;
    faults.read_format = attr->read_format;
    faults.sample_type = attr->sample_type;
    int fd = (int)__real_syscall(SYS_perf_event_open, &faults, (int)tid < 0 ? 0 : tid, -1, leader,
                                 flags);
    CHECK(event_count < LENGTH(events));
    events[event_count] = (struct scripted_event){.attr = *attr,
                                                  .fd = fd,
                                                  .leader = leader,
                                                  .cpu = cpu,
                                                  .counter = event_count % FAKE_COUNTERS};
    ioctl(fd, PERF_EVENT_IOC_ID, &events[event_count++].id);
    return fd;
}

/* Like syscall itself, it takes six arguments however many were passed. */
UNSANITIZED long __wrap_syscall(long number, ...)
{
    va_list list;
    long rest[5];

    va_start(list, number);
    void *first = va_arg(list, void *);
    for (int i = 0; i < LENGTH(rest); i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    if (kernel_script.is_linux_4_18 && number == SYS_perf_event_open &&
        refusal_of_linux_4_18(first)) {
        kernel_script.refusals++;
        errno = refusal_of_linux_4_18(first);
        return -1;
    }
    if (is_scripted && number == SYS_perf_event_open &&
        ((struct perf_event_attr *)first)->type != PERF_TYPE_SOFTWARE)
        return open_stand_in(first, rest[0], (int)rest[1], (int)rest[2], rest[3]);
    return __real_syscall(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}

/* The library maps an event straight after opening it. */
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    struct scripted_event *event = event_count ? &events[event_count - 1] : NULL;

    /* A sampler's ring, which is writable, is the stand-in's own. */
    if (!event || event->fd != fd || protection & PROT_WRITE)
        return __real_mmap(address, size, protection, flags, fd, offset);
    if (kernel_script.mmap_error) {
        errno = kernel_script.mmap_error;
        return MAP_FAILED;
    }
    event->page =
        __real_mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(event->page != MAP_FAILED);
    fake_page_init(event->page, event->counter, 48);
    return event->page;
}
