#include "throttling.h"

#include "platform/clock.h"

enum { PERSISTENT_THROTTLES = 3, CALM_NS = NS_PER_SECOND };

void throttling_note(struct sampled_event *event, const struct stream *stream, uint64_t time)
{
    /*
     * The kernel adapts a frequency by itself. Copies that were inherited before a change keep
     * their period, and must not drive the others' up for ever.
     */
    if (event->attr.freq || stream->last_period < event->attr.sample_period)
        return;
    if (time > event->throttled_at + CALM_NS)
        event->throttles = 0;
    event->throttled_at = time;
    event->throttles++;
}

bool throttling_relieve(struct sampler *sampler, int index)
{
    struct sampled_event *event = &sampler->events[index];
    uint64_t period = 2 * event->attr.sample_period;
    bool has_changed = false;

    if (event->throttles < PERSISTENT_THROTTLES)
        return false;
    event->throttles = 0;
    for (const struct stream *stream = sampler->streams;
         stream < sampler->streams + sampler->stream_count; stream++)
        if (stream->event == index)
            has_changed |=
                perf_fd_control(stream->fd, stream->id, PERF_EVENT_IOC_PERIOD, (long)&period) == 0;
    if (has_changed) {
        event->former_period = event->attr.sample_period;
        event->changed_at = (uint64_t)clock_ns(CLOCK_MONOTONIC);
        event->attr.sample_period = period;
    }
    return has_changed;
}

uint64_t throttling_period_at(const struct sampled_event *event, uint64_t time)
{
    return time < event->changed_at ? event->former_period : event->attr.sample_period;
}
