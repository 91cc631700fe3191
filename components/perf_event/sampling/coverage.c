#include "coverage.h"

#include "base/error.h"
#include "base/scaling.h"
#include "base/value.h"
#include "perf/core_types.h"
#include "perf/diagnosis.h"
#include "perf/sampled_event.h"

#include <stdlib.h>

int coverage_open(struct sampler *sampler, const struct tally_sampling_request *request)
{
    const struct perf_event_attr *model = &sampler->events[0].attr;
    unsigned core_types = 0;

    for (int i = 0; i < sampler->event_count; i++)
        core_types |= sampler->events[i].core_types;
    if (!core_types)
        return PAPI_OK;
    sampler->clocks =
        calloc((size_t)request->target_count * MAX_CORE_TYPES, sizeof *sampler->clocks);
    if (!sampler->clocks)
        return FAIL_NO_MEMORY();
    for (int i = 0; i < request->target_count; i++)
        for (int core_type = 0; core_type < MAX_CORE_TYPES; core_type++) {
            const struct tally_target *target = request->targets[i];
            if (!(core_types >> core_type & 1) ||
                (target->cpu >= 0 && perf_is_hybrid() && core_pmu_of_cpu(target->cpu) != core_type))
                continue;
            struct clock *clock = &sampler->clocks[sampler->clock_count];
            clock->core_type = core_type;
            perf_group_init(&clock->group, target->tid, target->cpu);
            int result = core_type_open_clock(core_type, model, false, &clock->group);
            if (result == 0)
                sampler->clock_count++;
            else
                perf_group_close(&clock->group, false);
            if (result < 0 && result != -ESRCH)
                return perf_explain_refusal(result, model, target->tid < 0);
        }
    return PAPI_OK;
}

int coverage_enable(const struct sampler *sampler)
{
    for (int i = 0; i < sampler->clock_count; i++)
        if (perf_group_enable(&sampler->clocks[i].group) != 0)
            return FAIL(PAPI_ESYS, "the clock of the events cannot be started");
    return PAPI_OK;
}

void coverage_disable(const struct sampler *sampler)
{
    for (int i = 0; i < sampler->clock_count; i++)
        perf_group_disable(&sampler->clocks[i].group);
}

void coverage_close(struct sampler *sampler)
{
    while (sampler->clock_count > 0)
        perf_group_close(&sampler->clocks[--sampler->clock_count].group, false);
    free(sampler->clocks);
    sampler->clocks = NULL;
}

bool coverage_read_clocks(const struct sampler *sampler, int64_t times[MAX_CORE_TYPES])
{
    for (int i = 0; i < sampler->clock_count; i++) {
        struct tally_reading reading = {0};
        if (perf_group_read(&sampler->clocks[i].group, &reading) != 0)
            return false;
        times[sampler->clocks[i].core_type] += (int64_t)reading.running;
    }
    return true;
}

void coverage_of_event(const struct sampler *sampler, int event,
                       const int64_t times[MAX_CORE_TYPES], int64_t *enabled, int64_t *running)
{
    struct share shares[MAX_CORE_TYPES] = {{0}};
    long long seen = 0;

    for (int i = 0; i < sampler->stream_count; i++) {
        const struct stream *stream = &sampler->streams[i];
        struct sampled_totals totals;
        if (stream->event != event || !perf_sampled_read(stream->fd, stream->id, &totals))
            continue;
        shares[stream->core_type].count += (long long)totals.count;
        shares[stream->core_type].running += (int64_t)totals.running;
        seen += (long long)totals.count;
    }
    *enabled = *running = 0;
    for (int i = 0; i < MAX_CORE_TYPES; i++) {
        if (sampler->events[event].core_types >> i & 1)
            shares[i].lost = advance((uint64_t)times[i], (uint64_t)shares[i].running);
        *enabled += shares[i].running + shares[i].lost;
        *running += shares[i].running;
    }
    /* Each kind of core has a rate of its own, so the plain times would weigh them wrongly. */
    long long all = scale_shares(shares, MAX_CORE_TYPES).value;
    if (seen > 0 && all > seen)
        *running = scale_count(*enabled, seen, all);
}
