/*
 * The hot calls. Each tries the counters' pages, then one read of the group, then the general way.
 * The later steps are functions of their own, so that the first needs no stack frame.
 */
#include "api/api.h"

#include "core/counting.h"
#include "core/handles.h"
#include "core/measure.h"
#include "platform/clock.h"

static int begin_measuring(int handle, struct eventset **set)
{
    int status = api_begin_visit(handle, set);

    return status == PAPI_OK ? eventset_check_bound(*set) : status;
}

static int begin_with_values(int handle, const long long *values, struct eventset **set)
{
    int status = begin_measuring(handle, set);

    return status == PAPI_OK && !values ? NULL_ARGUMENT("values") : status;
}

static int deliver(struct eventset *set, enum measure_mode mode, long long *values)
{
    struct result results[set->entry_count + 1];
    int status = measure(set, mode, results);

    measure_hand_out(set, mode, results, values);
    return status == PAPI_OK ? measure_judge(set, results) : status;
}

static NOINLINE int read_any(int handle, long long *values, enum measure_mode mode)
{
    struct eventset *set;
    int status = begin_with_values(handle, values, &set);

    return api_end_visit(set, status == PAPI_OK ? deliver(set, mode, values) : status);
}

static NOINLINE int read_group(int handle, long long *values, struct eventset *set)
{
    if (LIKELY(set && values && may_read_directly(set) && direct_read(set->groups, values)))
        return PAPI_OK;
    return read_any(handle, values, KEEP_COUNTING);
}

int PAPI_read(int set, long long *values)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && may_read_pages(found) && values && pages_read(found->groups, values)))
        return PAPI_OK;
    return read_group(set, values, found);
}

int PAPI_read_ts(int set, long long *values, long long *cycles)
{
    if (!cycles)
        return api_fail(handle_lookup(set) ? NULL_ARGUMENT("cycles") : handle_refuse());
    int status = PAPI_read(set, values);
    *cycles = clock_wall_cycles();
    return status;
}

static int deliver_with_qualities(struct eventset *set, long long *values,
                                  enum tally_quality *qualities, double *coverage)
{
    struct result results[set->entry_count + 1];
    int status = measure(set, KEEP_COUNTING, results);

    measure_hand_out(set, KEEP_COUNTING, results, values);
    for (int i = 0; i < set->entry_count; i++) {
        if (qualities)
            qualities[i] = results[i].quality;
        if (coverage)
            coverage[i] = 1 - (double)results[i].missed;
    }
    return status;
}

int tally_read(int set, long long *values, enum tally_quality *qualities, double *coverage)
{
    struct eventset *found = handle_lookup(set);

    if (found && values && read_by_short_cut(found, values)) {
        for (int i = 0; qualities && i < found->entry_count; i++)
            qualities[i] = TALLY_EXACT;
        for (int i = 0; coverage && i < found->entry_count; i++)
            coverage[i] = 1;
        return PAPI_OK;
    }
    int status = begin_with_values(set, values, &found);
    if (status == PAPI_OK)
        status = deliver_with_qualities(found, values, qualities, coverage);
    return api_end_visit(found, status);
}

static NOINLINE int accum_group(int handle, long long *values, struct eventset *set)
{
    if (LIKELY(set && values && may_read_directly(set) && direct_accum(set->groups, values)))
        return PAPI_OK;
    return read_any(handle, values, AND_RESET);
}

int PAPI_accum(int set, long long *values)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && may_read_pages(found) && values && pages_accum(found->groups, values)))
        return PAPI_OK;
    return accum_group(set, values, found);
}

static NOINLINE int reset_any(int handle, struct eventset *set)
{
    if (set && may_read_directly(set))
        return api_result(direct_rebase(set->groups));
    int status = begin_measuring(handle, &set);
    return api_end_visit(set, status == PAPI_OK ? measure_reset(set) : status);
}

int PAPI_reset(int set)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && may_read_pages(found) && pages_rebase(found->groups)))
        return PAPI_OK;
    return reset_any(set, found);
}

int PAPI_write(int set, long long *values)
{
    struct eventset *found;
    int status = begin_with_values(set, values, &found);

    return api_end_visit(found, status == PAPI_OK ? measure_write(found, values) : status);
}

static NOINLINE int start_by_reading(struct eventset *set)
{
    return api_result(counting_begin(set));
}

/* The first start ends in the same instructions as the later ones, so that all count alike. */
static NOINLINE int start_claimed(struct eventset *set)
{
    if (UNLIKELY(!set->is_direct || !set->groups->has_pages || !pages_rebase(set->groups)))
        return start_by_reading(set);
    STORE_RELAXED(set->page_reader, arch_thread());
    STORE_RELAXED(set->direct_reader, arch_thread());
    counting_mark_running(set);
    return PAPI_OK;
}

static NOINLINE int start_unparked(struct eventset *set)
{
    int status = set ? counting_wake(set) : handle_refuse();

    return status == PAPI_OK ? start_claimed(set) : api_fail(status);
}

int PAPI_start(int set)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && eventset_claim_parked(found, arch_thread())))
        return start_claimed(found);
    return start_unparked(found);
}

static NOINLINE int stop_group(struct eventset *set, long long *values)
{
    long long unwanted[MAX_GROUP_SIZE], *totals = values ? values : unwanted;

    if (!set)
        return api_fail(handle_refuse());
    if (read_by_short_cut(set, totals))
        return counting_end(set, totals);
    return api_result(counting_stop(set, values));
}

int PAPI_stop(int set, long long *values)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && may_read_pages(found) && values && pages_read(found->groups, values)))
        return counting_end(found, values);
    return stop_group(found, values);
}
