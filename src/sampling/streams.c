#include "sampling/streams.h"

#include "base/text.h"
#include "component/kernel_names.h"
#include "core/scope.h"
#include "perf/diagnosis.h"
#include "perf/group.h"
#include "perf/sampled_event.h"
#include "perf/sysfs_pmus.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/tasks.h"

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
static struct perf_event_attr attr_for(const struct tally_sampler_options *options,
                                       const struct eventset *set, int index,
                                       const struct target *target)
{
    struct request request = {.event = &set->entries[index].definition.terms[0]->event};
    struct perf_event_attr attr = kernel_event_for(&request, target);

    choose_rate(&attr, options->periods ? options->periods[index] : 0, options->frequency);
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    /* Asked for its period, a software event ignores a fixed one and samples every time. */
    if (attr.freq || perf_is_clock(&attr) || !perf_is_software(&attr))
        attr.sample_type |= PERF_SAMPLE_PERIOD;
    if (options->flags & TALLY_SAMPLE_CALL_CHAINS)
        attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr.exclude_callchain_kernel = attr.exclude_kernel;
    attr.enable_on_exec = (options->flags & TALLY_SAMPLE_FROM_EXEC) != 0;
    attr.sample_id_all = attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    return attr;
}

/* False if that CPU's kind of core lacks the event. */
static bool aim_at_cpu(const struct perf_encoding *encoding, int cpu, struct perf_event_attr *attr)
{
    enum { TYPE_SHIFT = 32 };

    if (!perf_is_on_core(attr) || !perf_is_hybrid())
        return true;
    int core_type = core_pmu_of_cpu(cpu);
    if (core_type < 0 || !encoding_counts_on(encoding, core_type))
        return false;
    const struct pmu *pmu = &core_pmus()->each[core_type];
    attr->config = encoding_config_on(encoding, core_type);
    if (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE)
        attr->type = pmu->type;
    else if (!text_after(pmu->name, "armv")) /* Arm's driver goes by the CPU */
        attr->config |= (uint64_t)pmu->type << TYPE_SHIFT;
    return true;
}

static int join_buffer(struct tally_sampler *sampler, struct stream *stream, pid_t tid, int cpu)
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
    if ((result == -EOPNOTSUPP || result == -EINVAL) && perf_try_open(&counting, tid, cpu) == 0)
        return FAIL(PAPI_ENOSUPP, "the event can be counted but not sampled: its PMU has no "
                                  "interrupt, or does not take that period");
    return perf_explain_refusal(result, attr, tid < 0);
}

static int open_place(struct tally_sampler *sampler, const struct eventset *set, pid_t tid, int cpu)
{
    bool follows_tasks = sampler->options.flags & TALLY_SAMPLE_TASKS;
    int status = PAPI_OK;

    for (int i = 0; i < sampler->event_count && status == PAPI_OK; i++) {
        struct perf_event_attr attr = sampler->events[i].attr;
        if (!aim_at_cpu(perf_encoding_of(&set->entries[i].definition.terms[0]->event), cpu, &attr))
            continue;
        attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = follows_tasks;
        follows_tasks = false;
        int fd = perf_sampled_open(attr, tid, cpu);
        if (fd == -ESRCH)
            break; /* the thread has ended since it was listed */
        if (fd < 0)
            return explain_refusal(fd, &attr, tid, cpu);
        sampler->polls[sampler->stream_count] = (struct pollfd){.fd = fd, .events = POLLIN};
        struct stream *stream = &sampler->streams[sampler->stream_count++];
        *stream = (struct stream){.fd = fd, .event = i};
        if (ioctl(fd, PERF_EVENT_IOC_ID, &stream->id) != 0)
            return FAILF(PAPI_ESYS, "the kernel gives the event no id: %s", strerror(errno));
        status = join_buffer(sampler, stream, tid, cpu);
    }
    return status;
}

/* The kernel maps no ring for an inherited event that may run on any CPU. */
static int list_cpus(const struct target *target, struct number_list *cpus)
{
    if (target->tid >= 0 && (target->reach != REACH_THREAD || perf_is_hybrid()))
        return tasks_list_cpus(cpus);
    return number_list_append(cpus, -1);
}

static int make_room(struct tally_sampler *sampler, size_t places)
{
    size_t streams = places * (size_t)sampler->event_count;

    sampler->streams = calloc(streams, sizeof *sampler->streams);
    sampler->polls = calloc(streams, sizeof *sampler->polls);
    sampler->buffers = calloc(places, sizeof *sampler->buffers);
    return sampler->streams && sampler->polls && sampler->buffers ? PAPI_OK : FAIL_NO_MEMORY();
}

static int open_targets(struct tally_sampler *sampler, const struct eventset *set,
                        const struct targets *targets)
{
    struct number_list cpus = {0};
    int status = list_cpus(&targets->each[0], &cpus);

    for (int i = 0; i < sampler->event_count; i++)
        sampler->events[i].attr = attr_for(&sampler->options, set, i, &targets->each[0]);
    if (status == PAPI_OK)
        status = make_room(sampler, (size_t)targets->count * (size_t)cpus.count);
    for (int i = 0; i < targets->count && status == PAPI_OK; i++)
        for (int j = 0; j < cpus.count && status == PAPI_OK; j++) {
            const struct target *target = &targets->each[i];
            status =
                open_place(sampler, set, target->tid, target->tid < 0 ? target->cpu : cpus.each[j]);
        }
    free(cpus.each);
    if (status == PAPI_OK && !sampler->stream_count)
        return FAIL(PAPI_EINVAL, "the thread to be sampled does not exist");
    return status;
}

static int compare_ids(const void *left, const void *right)
{
    uint64_t a = ((const struct stream *)left)->id, b = ((const struct stream *)right)->id;

    return (a > b) - (a < b);
}

int streams_open(struct tally_sampler *sampler, const struct eventset *set)
{
    enum { ATTEMPTS = 100 };

    /* A thread born meanwhile may have inherited the events or not, so begin again. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct eventset listed = {.options = set->options};
        streams_close(sampler);
        int status = scope_list_targets(&listed, &listed.targets);
        if (status == PAPI_OK)
            status = open_targets(sampler, set, &listed.targets);
        bool has_changed = status == PAPI_OK && scope_has_changed(&listed);
        free(listed.targets.each);
        if (status == PAPI_OK)
            qsort(sampler->streams, (size_t)sampler->stream_count, sizeof *sampler->streams,
                  compare_ids);
        if (!has_changed)
            return status;
    }
    return FAIL(PAPI_ECLOST,
                "the process keeps starting and ending threads; try again when it is calmer");
}

int streams_enable(const struct tally_sampler *sampler)
{
    for (int i = 0; i < sampler->stream_count; i++)
        if (ioctl(sampler->streams[i].fd, PERF_EVENT_IOC_ENABLE, 0) != 0)
            return FAILF(PAPI_ESYS, "the events cannot be started: %s", strerror(errno));
    return PAPI_OK;
}

void streams_disable(const struct tally_sampler *sampler)
{
    for (int i = 0; i < sampler->stream_count; i++)
        ioctl(sampler->streams[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

void streams_close(struct tally_sampler *sampler)
{
    /* A forked child has the descriptors but not the rings. */
    for (int i = 0; i < sampler->buffer_count && sampler->process == getpid(); i++)
        perf_ring_unmap(&sampler->buffers[i].ring);
    for (int i = 0; i < sampler->stream_count; i++)
        close(sampler->streams[i].fd);
    free(sampler->streams);
    free(sampler->polls);
    free(sampler->buffers);
    sampler->streams = NULL;
    sampler->polls = NULL;
    sampler->buffers = NULL;
    sampler->stream_count = sampler->buffer_count = 0;
}

struct stream *stream_with_id(const struct tally_sampler *sampler, uint64_t id)
{
    return bsearch(&(struct stream){.id = id}, sampler->streams, (size_t)sampler->stream_count,
                   sizeof *sampler->streams, compare_ids);
}
