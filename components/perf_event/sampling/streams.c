#include "streams.h"

#include "base/notice.h"
#include "components/common/kernel_names.h"
#include "coverage.h"
#include "perf/core_types.h"
#include "perf/diagnosis.h"
#include "perf/precise.h"
#include "perf/sampled_event.h"
#include "perf/topdown.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/tasks.h"
#include "platform/user_registers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void choose_rate(struct perf_event_attr *attr, uint64_t period, uint64_t frequency)
{
    /* The kernel's clocks fire no faster, whatever period their samples claim. */
    enum { SHORTEST_CLOCK_PERIOD = 10000 };

    if (perf_is_clock(attr)) {
        period = period ? period : NS_PER_SECOND / frequency;
        attr->sample_period = period < SHORTEST_CLOCK_PERIOD ? SHORTEST_CLOCK_PERIOD : period;
    } else if (period) {
        attr->sample_period = period;
    } else {
        uint64_t highest = (uint64_t)system_file_number(
            "/proc/sys/kernel/perf_event_max_sample_rate", (long)frequency);
        attr->freq = 1;
        attr->sample_freq = frequency < highest ? frequency : highest;
    }
}

/* decode.c knows the layout that these sample types give. */
static struct perf_event_attr attr_for(const struct tally_sampling_request *request, int index)
{
    const struct tally_sampler_options *options = request->options;
    struct perf_event_attr attr =
        kernel_event_for(&(struct tally_request){REQUEST_HEAD, .event = request->events[index]},
                         request->targets[0]);

    choose_rate(&attr, options->periods ? options->periods[index] : 0, options->frequency);
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    /* Asked for its period, a software event ignores a fixed one and samples every time. */
    if (attr.freq || perf_is_clock(&attr) || !perf_is_software(&attr))
        attr.sample_type |= PERF_SAMPLE_PERIOD;
    if (options->flags & TALLY_SAMPLE_CALL_CHAINS)
        attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (options->flags & TALLY_SAMPLE_USER_STACKS) {
        attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr.sample_regs_user = USER_REGISTER_MASK;
        attr.sample_stack_user = (uint32_t)options->stack_size;
    }
    attr.exclude_callchain_kernel = attr.exclude_kernel;
    attr.enable_on_exec = (options->flags & TALLY_SAMPLE_FROM_EXEC) != 0;
    attr.sample_id_all = attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    return attr;
}

/* On a hybrid CPU each stream has a CPU. It gives -1 for one that no PMU serves. */
static int core_type_of(int cpu)
{
    return perf_is_hybrid() ? core_pmu_of_cpu(cpu) : 0;
}

/* False if that kind of core lacks the event. */
static bool aim(const struct perf_encoding *encoding, int core_type, struct perf_event_attr *attr)
{
    if (!perf_is_on_core(attr))
        return true;
    if (core_type < 0 || !encoding_counts_on(encoding, core_type))
        return false;
    core_type_encode(core_type, encoding, attr);
    return true;
}

/* Settles for the most precision that there is, unless the event would then count nothing. */
static int open_precisely(struct perf_event_attr *attr, bool needs_pebs, pid_t tid, int cpu,
                          uint64_t *id)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    unsigned wanted = attr->precise_ip;
    int fd;

    while (precise_is_refused(fd = perf_sampled_open(*attr, tid, cpu, id)) &&
           attr->precise_ip > (needs_pebs ? 1 : 0))
        attr->precise_ip--;
    if (fd >= 0 && attr->precise_ip < wanted && (wanted < HIGHEST_PRECISION || !attr->precise_ip))
        notice_once(&warned, "this machine cannot sample an event as precisely as its :p asks, so "
                             "samples may land some instructions late");
    return fd;
}

static int join_buffer(struct sampler *sampler, struct stream *stream, pid_t tid, int cpu)
{
    for (int i = 0; i < sampler->buffer_count; i++) {
        const struct buffer *buffer = &sampler->buffers[i];
        if (buffer->cpu != cpu || (cpu < 0 && buffer->tid != tid))
            continue;
        stream->buffer = i;
        if (ioctl(stream->fd, PERF_EVENT_IOC_SET_OUTPUT, buffer->fd) != 0)
            return FAILF(PAPI_ESYS, "the events cannot share a buffer: %s", strerror(errno));
        return PAPI_OK;
    }
    struct buffer *buffer = &sampler->buffers[sampler->buffer_count];
    *buffer = (struct buffer){.fd = stream->fd, .cpu = cpu, .tid = tid};
    int result = perf_ring_map(&buffer->ring, stream->fd, sampler->options.buffer_pages);
    if (result < 0)
        return FAILF(PAPI_ENOMEM,
                     "cannot map a buffer for samples: %s; raise ulimit -l or "
                     "kernel.perf_event_mlock_kb",
                     strerror(-result));
    stream->buffer = sampler->buffer_count++;
    return PAPI_OK;
}

static int explain_refusal(int result, const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    struct perf_event_attr counting = *attr;

    counting.sample_period = counting.sample_type = 0;
    counting.freq = 0;
    if (result == -EINVAL && attr->inherit_thread &&
        perf_try_open(&counting, tid, cpu) == -EINVAL) {
        counting.inherit_thread = 0;
        if (perf_try_open(&counting, tid, cpu) == 0)
            return FAIL(PAPI_ENOSUPP, "before Linux 5.13, a sampler can follow a process's new "
                                      "threads only along with its children; set PAPI_INHERIT too");
    }
    if (attr->precise_ip && precise_is_refused(result))
        return precise_explain_lack();
    if (perf_is_topdown(attr) && result == -EINVAL)
        return FAIL(PAPI_ENOSUPP, "a top-down metric can be counted but not sampled");
    if ((result == -EOPNOTSUPP || result == -EINVAL) && perf_try_open(&counting, tid, cpu) == 0)
        return FAIL(PAPI_ENOSUPP, "the event can be counted but not sampled: its PMU has no "
                                  "interrupt, or does not take that period");
    return perf_explain_refusal(result, attr, tid < 0);
}

static int open_place(struct sampler *sampler, const struct tally_sampling_request *request,
                      pid_t tid, int cpu)
{
    bool follows_tasks = sampler->options.flags & TALLY_SAMPLE_TASKS;
    int status = PAPI_OK, core_type = core_type_of(cpu);

    for (int i = 0; i < sampler->event_count && status == PAPI_OK; i++) {
        const struct perf_encoding *encoding = perf_encoding_of(request->events[i]);
        struct perf_event_attr attr = sampler->events[i].attr;
        if (!aim(encoding, core_type, &attr))
            continue;
        attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = follows_tasks;
        follows_tasks = false;
        uint64_t id = 0;
        int fd = open_precisely(&attr, encoding->needs_pebs, tid, cpu, &id);
        if (fd == -ESRCH)
            break; /* the thread has ended since it was listed */
        if (fd < 0)
            return explain_refusal(fd, &attr, tid, cpu);
        sampler->events[i].attr.precise_ip = attr.precise_ip;
        sampler->polls[sampler->stream_count] = (struct pollfd){.fd = fd, .events = POLLIN};
        struct stream *stream = &sampler->streams[sampler->stream_count++];
        *stream = (struct stream){.id = id, .fd = fd, .event = i, .core_type = core_type};
        status = join_buffer(sampler, stream, tid, cpu);
    }
    return status;
}

/* The kernel maps no ring for an inherited event that may run on any CPU. */
static int list_cpus(const struct tally_target *target, struct number_list *cpus)
{
    if (target->tid >= 0 && (target->reach != TALLY_REACH_THREAD || perf_is_hybrid()))
        return tasks_list_cpus(cpus);
    return number_list_append(cpus, -1);
}

static int make_room(struct sampler *sampler, size_t places)
{
    size_t streams = places * (size_t)sampler->event_count;

    sampler->streams = calloc(streams, sizeof *sampler->streams);
    sampler->polls = calloc(streams, sizeof *sampler->polls);
    sampler->buffers = calloc(places, sizeof *sampler->buffers);
    return sampler->streams && sampler->polls && sampler->buffers ? PAPI_OK : FAIL_NO_MEMORY();
}

static int compare_ids(const void *left, const void *right)
{
    uint64_t a = ((const struct stream *)left)->id, b = ((const struct stream *)right)->id;

    return (a > b) - (a < b);
}

int streams_open(struct sampler *sampler, const struct tally_sampling_request *request)
{
    struct number_list cpus = {0};
    int status = list_cpus(request->targets[0], &cpus);

    for (int i = 0; i < sampler->event_count; i++) {
        struct sampled_event *event = &sampler->events[i];
        event->attr = attr_for(request, i);
        if (perf_is_on_core(&event->attr))
            event->core_types =
                event_core_types(request->events[i]) & ~request->events[i]->lacking_core_types;
    }
    if (status == PAPI_OK)
        status = make_room(sampler, (size_t)request->target_count * (size_t)cpus.count);
    for (int i = 0; i < request->target_count && status == PAPI_OK; i++)
        for (int j = 0; j < cpus.count && status == PAPI_OK; j++) {
            const struct tally_target *target = request->targets[i];
            status = open_place(sampler, request, target->tid,
                                target->tid < 0 ? target->cpu : cpus.each[j]);
        }
    free(cpus.each);
    if (status != PAPI_OK)
        return status;
    if (!sampler->stream_count)
        return FAIL(PAPI_EINVAL, "the thread to be sampled does not exist");
    qsort(sampler->streams, (size_t)sampler->stream_count, sizeof *sampler->streams, compare_ids);
    return coverage_open(sampler, request);
}

int streams_enable(const struct sampler *sampler)
{
    for (int i = 0; i < sampler->stream_count; i++)
        if (ioctl(sampler->streams[i].fd, PERF_EVENT_IOC_ENABLE, 0) != 0)
            return FAILF(PAPI_ESYS, "the events cannot be started: %s", strerror(errno));
    return coverage_enable(sampler);
}

void streams_disable(const struct sampler *sampler)
{
    coverage_disable(sampler);
    for (int i = 0; i < sampler->stream_count; i++)
        perf_fd_control(sampler->streams[i].fd, sampler->streams[i].id, PERF_EVENT_IOC_DISABLE, 0);
}

void streams_close(struct sampler *sampler, bool in_forked_child)
{
    /* A forked child has the descriptors but not the rings. */
    for (int i = 0; i < sampler->buffer_count && !in_forked_child; i++)
        perf_ring_unmap(&sampler->buffers[i].ring);
    for (int i = 0; i < sampler->stream_count; i++)
        perf_fd_close(sampler->streams[i].fd, sampler->streams[i].id);
    coverage_close(sampler);
    free(sampler->streams);
    free(sampler->polls);
    free(sampler->buffers);
}

struct stream *stream_with_id(const struct sampler *sampler, uint64_t id)
{
    return bsearch(&(struct stream){.id = id}, sampler->streams, (size_t)sampler->stream_count,
                   sizeof *sampler->streams, compare_ids);
}
