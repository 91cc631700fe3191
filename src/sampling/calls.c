/* The entry points of samplers. Only opening takes the library's lock. */
#include "api/api.h"
#include "events/event.h"
#include "sampling/delivery.h"
#include "sampling/streams.h"
#include "setup/components.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KNOWN_FLAGS = TALLY_SAMPLE_CALL_CHAINS | TALLY_SAMPLE_TASKS | TALLY_SAMPLE_FROM_EXEC,
    DEFAULT_FREQUENCY = 1000,
    DEFAULT_BUFFER_BYTES = 512 * 1024 /* what every user may lock for each CPU */
};

static int check_options(const struct tally_sampler_options *options)
{
    if (options->size < sizeof *options)
        return FAIL(PAPI_EINVAL, "set the options' size to sizeof(struct tally_sampler_options)");
    for (size_t i = sizeof *options; i < options->size; i++)
        if (((const char *)options)[i])
            return FAIL(PAPI_ENOSUPP, "an option is newer than this library");
    if (options->flags & ~(unsigned)KNOWN_FLAGS)
        return FAIL(PAPI_ENOSUPP, "a flag is newer than this library");
    if (!options->format)
        return FAIL(PAPI_EINVAL, "the options name no format");
    if (options->buffer_pages & (options->buffer_pages - 1))
        return FAIL(PAPI_EINVAL, "the buffer's pages are not a power of two");
    return PAPI_OK;
}

static int check_set(const struct eventset *set, const struct tally_sampler_options *options)
{
    if (!set->entry_count)
        return FAIL(PAPI_EINVAL, "the event set has no event to sample");
    if (options->flags & TALLY_SAMPLE_FROM_EXEC && !set->options.attached_tid)
        return FAIL(PAPI_EINVAL, "TALLY_SAMPLE_FROM_EXEC needs a set that is attached to a thread");
    for (int i = 0; i < set->entry_count; i++) {
        const struct definition *definition = &set->entries[i].definition;
        const char *component = component_at(definition->terms[0]->component)->name;
        if (strcmp(component, "perf_event") != 0)
            return FAILF(PAPI_ENOSUPP, "a sampler needs the component perf_event, not %s",
                         component);
        if (definition_is_derived(definition) || definition->is_estimate)
            return FAILF(PAPI_ENOSUPP,
                         "%s is worked out from other events here; sample one of them",
                         event_name(definition->code));
        if (options->periods && options->periods[i] > INT64_MAX)
            return FAIL(PAPI_EINVAL, "a period must be below 2^63");
    }
    return PAPI_OK;
}

static void destroy(struct tally_sampler *sampler)
{
    streams_close(sampler);
    free(sampler->events);
    free(sampler);
}

static int create(const struct eventset *set, const struct tally_sampler_options *options,
                  struct tally_sampler **created)
{
    struct tally_sampler *sampler = calloc(1, sizeof *sampler);

    if (!sampler)
        return FAIL_NO_MEMORY();
    sampler->options = *options;
    if (!options->frequency)
        sampler->options.frequency = DEFAULT_FREQUENCY;
    if (!options->buffer_pages)
        sampler->options.buffer_pages = DEFAULT_BUFFER_BYTES / (unsigned)sysconf(_SC_PAGESIZE);
    sampler->process = getpid();
    sampler->event_count = set->entry_count;
    sampler->events = calloc((size_t)set->entry_count, sizeof *sampler->events);
    int status = sampler->events ? streams_open(sampler, set) : FAIL_NO_MEMORY();
    if (status == PAPI_OK && !(options->flags & TALLY_SAMPLE_FROM_EXEC))
        status = streams_enable(sampler);
    if (status != PAPI_OK) {
        destroy(sampler);
        return status;
    }
    *created = sampler;
    return PAPI_OK;
}

int tally_sampler_open(int set, const struct tally_sampler_options *options,
                       struct tally_sampler **sampler)
{
    struct eventset *found;

    if (!sampler)
        return api_result(NULL_ARGUMENT("sampler"));
    *sampler = NULL;
    if (!options)
        return api_result(NULL_ARGUMENT("options"));
    int status = api_begin_change(set, &found);
    if (status == PAPI_OK)
        status = check_options(options);
    if (status == PAPI_OK)
        status = check_set(found, options);
    if (status == PAPI_OK)
        status = thread_register();
    if (status == PAPI_OK)
        status = create(found, options, sampler);
    return api_end_change(found, status);
}

static int check_idle(const struct tally_sampler *sampler)
{
    if (!sampler)
        return NULL_ARGUMENT("sampler");
    if (sampler->is_delivering)
        return FAIL(PAPI_EISRUN, "a format cannot drain or close its own sampler");
    return PAPI_OK;
}

static bool has_live_stream(const struct tally_sampler *sampler)
{
    for (int i = 0; i < sampler->stream_count; i++)
        if (sampler->polls[i].fd >= 0)
            return true;
    return false;
}

static int drain(struct tally_sampler *sampler, int timeout_ms)
{
    if (sampler->process != getpid())
        return FAIL(PAPI_EINVAL, "the sampler belongs to the parent process");
    int ready = poll(sampler->polls, (nfds_t)sampler->stream_count,
                     has_live_stream(sampler) ? timeout_ms : 0);
    if (ready < 0 && errno != EINTR)
        return FAILF(PAPI_ESYS, "cannot wait for samples: %s", strerror(errno));
    for (int i = 0; i < sampler->stream_count && ready > 0; i++) {
        if (sampler->polls[i].revents & POLLNVAL)
            return FAIL(PAPI_ESYS, "the program has closed a descriptor of the sampler");
        if (sampler->polls[i].revents & (POLLHUP | POLLERR))
            sampler->polls[i].fd = -1;
    }
    deliver_records(sampler, false);
    return has_live_stream(sampler);
}

int tally_sampler_drain(struct tally_sampler *sampler, int timeout_ms)
{
    int caller_errno = errno, result = check_idle(sampler);

    if (result == PAPI_OK)
        result = drain(sampler, timeout_ms);
    errno = caller_errno;
    return api_result(result);
}

int tally_sampler_close(struct tally_sampler *sampler)
{
    int caller_errno = errno, status = check_idle(sampler);

    if (status != PAPI_OK)
        return api_result(status);
    /* A forked child shares the events with its parent, and must leave them running. */
    if (sampler->process == getpid()) {
        streams_disable(sampler);
        deliver_records(sampler, true);
    }
    destroy(sampler);
    errno = caller_errno;
    return PAPI_OK;
}
