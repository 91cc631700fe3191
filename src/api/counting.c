/*
 * The hot calls. Each does a paged set with no derived event inline, and leaves all others to a
 * function of its own, so that the first needs no stack frame.
 */
#include "api/api.h"

#include "core/counting.h"
#include "core/handles.h"
#include "core/read/measure.h"
#include "platform/clock.h"

static int begin_measuring(int handle, struct eventset **set)
{
    int status = api_read_ref(handle, set);

    return status == PAPI_OK ? eventset_check_bound(*set) : status;
}

static int begin_with_values(int handle, const long long *values, struct eventset **set)
{
    int status = begin_measuring(handle, set);

    return status == PAPI_OK && !values ? NULL_ARGUMENT("values") : status;
}

/* Where tally_read's callers want qualities. PAPI's get warnings and errors instead. */
struct verdicts {
    enum tally_quality *qualities;
    double *coverage;
};

static int deliver(struct eventset *set, enum measure_mode mode, long long *values,
                   const struct verdicts *verdicts)
{
    struct result results[set->entry_count + 1];
    int status = measure(set, mode, results);

    measure_hand_out(set, mode, results, values);
    for (int i = 0; verdicts && i < set->entry_count; i++) {
        if (verdicts->qualities)
            verdicts->qualities[i] = results[i].quality;
        if (verdicts->coverage)
            verdicts->coverage[i] = result_coverage(results[i]);
    }
    return status == PAPI_OK && !verdicts ? measure_judge(set, results) : status;
}

static NOINLINE int read_slowly(int handle, long long *values, enum measure_mode mode,
                                const struct verdicts *verdicts)
{
    struct eventset *set;
    int status = begin_with_values(handle, values, &set);

    return api_read_unref(set, status == PAPI_OK ? deliver(set, mode, values, verdicts) : status);
}

ALWAYS_INLINE int read_any(int handle, struct eventset *set, long long *values,
                           enum measure_mode mode, const struct verdicts *verdicts)
{
    if (UNLIKELY(!set || !values ||
                 !(mode == AND_RESET ? is_quick_reader(set) && quick_accum(set, values)
                                     : read_if_quick(set, set->plan.baseline, values))))
        return read_slowly(handle, values, mode, verdicts);
    for (int i = 0; verdicts && verdicts->qualities && i < set->entry_count; i++)
        verdicts->qualities[i] = entry_best_quality(&set->entries[i]);
    for (int i = 0; verdicts && verdicts->coverage && i < set->entry_count; i++)
        verdicts->coverage[i] = 1;
    return PAPI_OK;
}

ALWAYS_INLINE bool is_plain_call(struct eventset *set, const long long *values)
{
    return set && paged_access(set) == AS_MEMBERS && values;
}

static NOINLINE int read_generally(int handle, long long *values)
{
    return read_slowly(handle, values, KEEP_COUNTING, NULL);
}

static NOINLINE int read_terms(int handle, long long *values, struct read_plan *plan)
{
    return paged_derive(plan, plan->only_baseline, values) ? PAPI_OK
                                                           : read_generally(handle, values);
}

static NOINLINE int read_by_call(int handle, long long *values, struct read_plan *plan)
{
    return one_call_count(plan, plan->only_baseline, false, (word64 *)values)
               ? PAPI_OK
               : read_generally(handle, values);
}

static NOINLINE int read_groups(int handle, long long *values, struct read_plan *plan)
{
    return quick_read_inline(plan, plan->baseline, values) ? PAPI_OK
                                                           : read_generally(handle, values);
}

int PAPI_read(int set, long long *values)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && values)) {
        uintptr_t access = paged_access(found);
        if (LIKELY(access == AS_MEMBERS)) {
            if (paged_count(&found->plan, found->plan.only_baseline, (word64 *)values))
                return PAPI_OK;
        } else if (access == AS_TERMS) {
            return read_terms(set, values, &found->plan);
        } else if (is_quick_reader(found)) {
            return found->plan.is_one_call ? read_by_call(set, values, &found->plan)
                                           : read_groups(set, values, &found->plan);
        }
    }
    return read_generally(set, values);
}

int PAPI_read_ts(int set, long long *values, long long *cycles)
{
    if (!cycles)
        return api_fail(handle_lookup(set) ? NULL_ARGUMENT("cycles") : handle_refuse());
    int status = PAPI_read(set, values);
    *cycles = clock_wall_cycles();
    return status;
}

int tally_read(int set, long long *values, enum tally_quality *qualities, double *coverage)
{
    return read_any(set, handle_lookup(set), values, KEEP_COUNTING,
                    &(struct verdicts){qualities, coverage});
}

int tally_accum(int set, long long *values, enum tally_quality *qualities, double *coverage)
{
    return read_any(set, handle_lookup(set), values, AND_RESET,
                    &(struct verdicts){qualities, coverage});
}

static NOINLINE int accum_by_plan(int handle, long long *values, struct eventset *set)
{
    if (set && values && is_quick_reader(set) && set->plan.is_one_call)
        return one_call_count(&set->plan, set->plan.only_baseline, true, (word64 *)values)
                   ? PAPI_OK
                   : read_slowly(handle, values, AND_RESET, NULL);
    return read_any(handle, set, values, AND_RESET, NULL);
}

int PAPI_accum(int set, long long *values)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(is_plain_call(found, values) && paged_accum(&found->plan, (word64 *)values)))
        return PAPI_OK;
    return accum_by_plan(set, values, found);
}

static NOINLINE int reset_by_plan(int handle, struct eventset *set)
{
    if (set && is_quick_reader(set) &&
        (set->plan.is_one_call ? one_call_rebase(&set->plan) : quick_rebase(set) != QUICK_FAILED))
        return PAPI_OK;
    int status = begin_measuring(handle, &set);
    return api_read_unref(set, status == PAPI_OK ? measure_reset(set) : status);
}

int PAPI_reset(int set)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && paged_access(found) <= AS_TERMS &&
               paged_take(&found->plan, found->plan.only_baseline)))
        return PAPI_OK;
    return reset_by_plan(set, found);
}

int PAPI_write(int set, long long *values)
{
    struct eventset *found;
    int status = begin_with_values(set, values, &found);

    return api_read_unref(found, status == PAPI_OK ? measure_write(found, values) : status);
}

static int start_in_full(struct eventset *set);

static NOINLINE int start_by_plan(struct eventset *set, bool was_parked)
{
    /* Another set has started since, and may be running. */
    if (UNLIKELY(was_parked && LOAD_RELAXED(set->owner->started[0]) != set)) {
        eventset_run_unlock(set);
        return start_in_full(set);
    }
    enum quick_outcome proof = set->plan.is_quick ? parking_proof(set, was_parked) : QUICK_NEVER;
    for (bool is_retry = false; UNLIKELY(proof == QUICK_NEVER || quick_rebase(set) < proof);
         is_retry = true) {
        if (is_retry || proof == QUICK_NEVER || !set->plan.has_anchors || set->options.multiplexes)
            return api_result(counting_begin(set, was_parked));
        /* A hybrid CPU's anchors need a real reading after a move. Then this start ends as others
         * do. */
        measure_rebase(set);
    }
    STORE_RELAXED(set->plan.reader, (uintptr_t)arch_thread());
    counting_mark_running(set);
    return PAPI_OK;
}

/* The first start ends in the same instructions as the later ones, so that all count alike. */
static NOINLINE int start_locked(struct eventset *set, bool was_parked)
{
    if (UNLIKELY(!set->plan.is_paged || !paged_take(&set->plan, set->plan.only_baseline)))
        return start_by_plan(set, was_parked);
    paged_permit(set, arch_thread());
    counting_mark_running(set);
    return PAPI_OK;
}

static NOINLINE int start_in_full(struct eventset *set)
{
    bool was_parked = false;
    int status = set ? counting_wake(set, &was_parked) : handle_refuse();

    return status == PAPI_OK ? start_locked(set, was_parked) : api_fail(status);
}

int PAPI_start(int set)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(found && eventset_run_lock_parked(found, arch_thread())))
        return start_locked(found, true);
    return start_in_full(found);
}

static NOINLINE int stop_by_plan(struct eventset *set, long long *values)
{
    long long unwanted[MAX_QUICK_WORDS], *totals = values ? values : unwanted;

    if (!set)
        return api_fail(handle_refuse());
    if (!read_if_quick(set, set->plan.baseline, totals))
        return api_result(counting_stop(set, values));
    if (!set->plan.has_pages)
        set->parked_at = arch_read_clock();
    return counting_end(set, totals, false);
}

static NOINLINE int stop_by_call(struct eventset *set, long long *values)
{
    if (!one_call_count(&set->plan, set->plan.only_baseline, false, (word64 *)values))
        return api_result(counting_stop(set, values));
    set->parked_at = arch_read_clock();
    return counting_end(set, values, true);
}

int PAPI_stop(int set, long long *values)
{
    struct eventset *found = handle_lookup(set);

    if (LIKELY(is_plain_call(found, values) &&
               paged_count(&found->plan, found->plan.only_baseline, (word64 *)values)))
        return counting_end(found, values, true);
    if (found && values && is_quick_reader(found) && found->plan.is_one_call)
        return stop_by_call(found, values);
    return stop_by_plan(found, values);
}
