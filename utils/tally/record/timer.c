/* Sampling with no perf_event: by CPU timers inside the command, from utils/preload. */
#include "record.h"

#include "platform/clock.h"
#include "platform/perf_abi.h"
#include "utils/common/heap.h"
#include "utils/preload/channel.h"
#include "utils/tally/launch.h"

#include <err.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_SLOTS = 4096, SLOTS_PER_PAGE = 32 };

struct timer_sampler {
    struct channel *channel;
    unsigned slot_count; /* kept here, since the program could overwrite the channel's copy */
    unsigned long long period_ns;
    bool has_announced_event, has_stacks;
    tally_format *format;
    void *context;
};

static void check_plan(const struct record_plan *plan)
{
    const struct planned_event *event = &plan->events[0];

    if (!plan->awaits_exec)
        errx(EXIT_FAILURE, "-p and -a need perf_event; the timer samples only a command that tally "
                           "starts ('tally doctor' says what is missing)");
    if (plan->wants_cpus)
        errx(EXIT_FAILURE, "without perf_event, a sample does not name its CPU");
    if (plan->event_count > 1 || !(is_cycles_event(event) || is_time_event(event)) ||
        event->domain == PAPI_DOM_KERNEL)
        errx(EXIT_FAILURE, "without perf_event, only a program's CPU time can be sampled; leave "
                           "out -e ('tally doctor' says what is missing)");
}

static size_t channel_size(unsigned slot_count, bool has_stacks)
{
    return sizeof(struct channel) +
           slot_count * (sizeof(struct slot) + has_stacks * sizeof(struct stack_copy));
}

/* ulimit -f holds for shared memory too. */
static unsigned count_slots(unsigned pages, bool has_stacks)
{
    unsigned count = !pages                                       ? DEFAULT_SLOTS
                     : pages < MAX_CHANNEL_SLOTS / SLOTS_PER_PAGE ? pages * SLOTS_PER_PAGE
                                                                  : MAX_CHANNEL_SLOTS;
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_FSIZE, &limit);
    while (count > 1 && channel_size(count, has_stacks) > limit.rlim_cur)
        count /= 2;
    if (channel_size(count, has_stacks) > limit.rlim_cur)
        errx(EXIT_FAILURE, "ulimit -f leaves no room for the timer's buffer");
    return count;
}

/* The descriptor stays open, since programs open the memory as /proc/PID/fd/N. */
static struct channel *create_channel(unsigned slot_count, bool has_stacks)
{
    int fd = memfd_create("tally-record", MFD_CLOEXEC);
    char path[64];

    if (fd < 0 || ftruncate(fd, (off_t)channel_size(slot_count, has_stacks)) != 0)
        err(EXIT_FAILURE, "cannot make the timer's buffer");
    void *memory =
        mmap(NULL, channel_size(slot_count, has_stacks), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), fd);
    if (memory == MAP_FAILED || setenv(CHANNEL_VARIABLE, path, 1) != 0)
        err(EXIT_FAILURE, "cannot share the timer's buffer");
    return memory;
}

struct timer_sampler *open_timer_sampler(struct record_plan *plan, tally_format *format,
                                         void *context)
{
    struct planned_event *event = &plan->events[0];

    check_plan(plan);
    launch_preload("libtally_timer.so");
    snprintf(event->name, sizeof event->name, "task-clock");

    struct timer_sampler *sampler = allocate(1, sizeof *sampler);
    plan->stack_size = plan->stack_size ? MAX_TIMER_STACK : 0;
    sampler->has_stacks = plan->stack_size;
    sampler->slot_count = count_slots(plan->buffer_pages, sampler->has_stacks);
    sampler->period_ns = event->period ? event->period : NS_PER_SECOND / plan->frequency;
    sampler->format = format;
    sampler->context = context;
    sampler->channel = create_channel(sampler->slot_count, sampler->has_stacks);
    sampler->channel->magic = CHANNEL_MAGIC;
    sampler->channel->period_ns = sampler->period_ns;
    sampler->channel->slot_count = sampler->slot_count;
    sampler->channel->wants_chains = plan->wants_chains;
    sampler->channel->wants_stacks = sampler->has_stacks;
    return sampler;
}

static void deliver(const struct timer_sampler *sampler, const struct tally_record *record)
{
    sampler->format(sampler->context, &record, 1);
}

static struct tally_record own_record(enum tally_record_kind kind)
{
    return (struct tally_record){.size = sizeof(struct tally_record),
                                 .kind = kind,
                                 .pid = -1,
                                 .tid = -1,
                                 .cpu = -1,
                                 .time = (uint64_t)clock_ns(CLOCK_MONOTONIC)};
}

/* A program with a stray pointer may have written anything into the slot. */
static void deliver_slot(const struct timer_sampler *sampler, struct slot *slot,
                         const struct stack_copy *copy)
{
    struct tally_record *record = &slot->record;

    record->event = 0;
    switch (record->kind) {
    case TALLY_RECORD_SAMPLE:
        if (record->as.sample.depth < 0 || record->as.sample.depth > MAX_CHAIN)
            return;
        record->as.sample.chain = slot->chain;
        record->as.sample.kernel_depth = 0;
        if (!copy || record->as.sample.stack_size <= 0 ||
            record->as.sample.stack_size > MAX_TIMER_STACK)
            record->as.sample.registers = NULL;
        else
            record->as.sample.registers = copy->registers;
        record->as.sample.stack = copy ? copy->words : NULL;
        break;
    case TALLY_RECORD_MAPPING:
        slot->text[sizeof slot->text - 1] = '\0';
        record->as.mapping.path = slot->text;
        break;
    case TALLY_RECORD_NAME:
        slot->text[sizeof slot->text - 1] = '\0';
        record->as.name.text = slot->text;
        break;
    case TALLY_RECORD_FORK:
    case TALLY_RECORD_EXIT:
        break;
    default:
        return;
    }
    deliver(sampler, record);
}

void drain_timer_sampler(struct timer_sampler *sampler, int timeout_ms)
{
    struct channel *channel = sampler->channel;

    if (!sampler->has_announced_event) {
        struct tally_record record = own_record(TALLY_RECORD_EVENT);
        record.as.event.period = sampler->period_ns;
        record.as.event.type = PERF_TYPE_SOFTWARE;
        record.as.event.config = PERF_COUNT_SW_TASK_CLOCK;
        record.as.event.domain = PAPI_DOM_USER;
        deliver(sampler, &record);
        sampler->has_announced_event = true;
    }
    poll(NULL, 0, timeout_ms);

    unsigned oldest = atomic_load(&channel->next_slot);
    for (unsigned i = 0; i < sampler->slot_count; i++) {
        unsigned index = (oldest + i) % sampler->slot_count;
        if (atomic_load(&channel->states[index]) != SLOT_FULL)
            continue;
        struct slot slot = channel->slots[index];
        const struct stack_copy *copies =
            (const struct stack_copy *)(channel->slots + sampler->slot_count);
        deliver_slot(sampler, &slot, sampler->has_stacks ? copies + index : NULL);
        atomic_store(&channel->states[index], SLOT_FREE);
    }
    struct tally_record loss = own_record(TALLY_RECORD_LOSS);
    loss.as.loss.records = atomic_exchange(&channel->losses, 0);
    if (loss.as.loss.records)
        deliver(sampler, &loss);
}

bool close_timer_sampler(struct timer_sampler *sampler)
{
    struct channel *channel = sampler->channel;
    bool was_loaded = atomic_load(&channel->programs) > 0;
    unsigned untimed_threads = atomic_load(&channel->untimed_threads);

    atomic_store(&channel->is_closed, true);
    drain_timer_sampler(sampler, 0);
    if (!was_loaded)
        warnx("the command never loaded the timer: a static or set-user-ID program cannot be "
              "sampled without perf_event");
    if (untimed_threads)
        warnx("%u threads got no timer, and were not sampled; raise ulimit -i", untimed_threads);
    munmap(channel, channel_size(sampler->slot_count, sampler->has_stacks));
    free(sampler);
    return was_loaded;
}
