#include "sampler.h"

#include "base/error.h"
#include "delivery.h"
#include "streams.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void close_sampler(void *session, bool in_forked_child)
{
    struct sampler *sampler = session;

    streams_close(sampler, in_forked_child);
    free(sampler->events);
    free(sampler);
}

static int open_sampler(const struct tally_sampling_request *request, void **session)
{
    for (int i = 0; i < request->event_count; i++)
        if (request->events[i]->names_cpu)
            return FAIL(PAPI_ENOSUPP,
                        "a sampler takes no event with cpu=; attach the set to that CPU");
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return FAIL_NO_MEMORY();
    sampler->options = *request->options;
    sampler->event_count = request->event_count;
    sampler->events = calloc((size_t)request->event_count, sizeof *sampler->events);
    int status = sampler->events ? streams_open(sampler, request) : FAIL_NO_MEMORY();
    if (status == PAPI_OK)
        *session = sampler;
    else
        close_sampler(sampler, false);
    return status;
}

static int start(void *session)
{
    return streams_enable(session);
}

static bool has_live_stream(const struct sampler *sampler)
{
    for (int i = 0; i < sampler->stream_count; i++)
        if (sampler->polls[i].fd >= 0)
            return true;
    return false;
}

static int check_descriptors(const struct sampler *sampler)
{
    for (int i = 0; i < sampler->stream_count; i++)
        if (sampler->polls[i].fd >= 0 &&
            !perf_fd_is(sampler->streams[i].fd, sampler->streams[i].id))
            return FAIL(PAPI_ESYS, "the program has closed a descriptor of the sampler");
    return PAPI_OK;
}

static int drain(void *session, int timeout_ms)
{
    struct sampler *sampler = session;
    int status = check_descriptors(sampler);

    if (status != PAPI_OK) {
        deliver_records(sampler, false);
        return status;
    }
    int ready = poll(sampler->polls, (nfds_t)sampler->stream_count,
                     has_live_stream(sampler) ? timeout_ms : 0);
    if (ready < 0 && errno != EINTR)
        return FAILF(PAPI_ESYS, "cannot wait for samples: %s", strerror(errno));
    for (int i = 0; i < sampler->stream_count && ready > 0; i++)
        if (sampler->polls[i].revents & (POLLHUP | POLLERR))
            sampler->polls[i].fd = -1;
    deliver_records(sampler, false);
    return has_live_stream(sampler);
}

static int stop(void *session)
{
    int status = check_descriptors(session);

    streams_disable(session);
    deliver_records(session, true);
    return status;
}

const struct tally_sampling_ops perf_sampling = {
    .size = sizeof perf_sampling,
    .open = open_sampler,
    .start = start,
    .drain = drain,
    .stop = stop,
    .close = close_sampler,
};
