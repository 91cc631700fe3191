#include "faults/faults.h"

enum { PAGES = 200, PERIOD = 10 };

static void add_weights(void *sum, const struct tally_record *const *records, int count)
{
    for (int i = 0; i < count; i++)
        if (records[i]->kind == TALLY_RECORD_SAMPLE && records[i]->event == 0)
            *(long long *)sum += records[i]->as.sample.period;
}

FAULT_TEST(sampling_into_a_ring)
{
    long long faults = 0;
    struct tally_sampler *sampler;
    struct tally_sampler_options options = {.size = sizeof options,
                                            .format = add_weights,
                                            .context = &faults,
                                            .periods = (unsigned long long[]){PERIOD, PERIOD},
                                            .buffer_pages = 2};

    need_perf_event();
    need_direct_backend();
    int set = new_set(EVENTS(FAULTS, MINOR_FAULTS));
    INSIST(tally_sampler_open(set, &options, &sampler));
    touch_pages(PAGES);
    INSIST(tally_sampler_drain(sampler, 0));
    CHECK(SURVIVES(tally_sampler_close(sampler)));
    CHECK_FAULTS(faults, PAGES);
}
