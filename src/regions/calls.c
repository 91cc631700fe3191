/* PAPI_hl_region_begin and its kin. Whatever goes wrong, the regions are timed and reported. */
#include "api/api.h"
#include "api/hidden_set.h"
#include "regions/checkpoints.h"
#include "regions/output.h"
#include "regions/recorders.h"

#include <errno.h>
#include <string.h>

static int refuse_entry(void)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    if (!own_recorder)
        return api_fail(FAIL(PAPI_EMISC, "this thread has begun no region"));
    if (recorders_are_closed)
        return api_fail(FAIL(PAPI_EMISC, "the report is written already"));
    error_note("a signal handler's region call interrupted another, and is left out");
    return api_fail(regions_complain(&given, PAPI_EMISC, error_noted()));
}

static int resume(struct recorder *recorder)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    /* Before the counters, so that none is inherited by the threads that this starts. */
    if (!recorder->is_used)
        checkpoints_begin();
    recorder->is_used = true;
    int status = recorder_resume(recorder);
    if (status != PAPI_OK)
        return regions_complain(&given, status, error_last_cause());
    if (hidden_set_purpose() == FOR_REGIONS)
        this_thread->hidden.before_end = recorders_save_counts;
    return PAPI_OK;
}

ALWAYS_INLINE int enter(struct recorder *recorder, struct path *path, bool has_counters, int status)
{
    recorder_begin_change(recorder, path);
    recorder_enter(recorder, path, has_counters);
    recorder_end_change(recorder);
    recorder_release(recorder);
    return status;
}

static struct path *child_named(struct recorder *recorder, const char *name,
                                enum tally_region_kind kind)
{
    return recorder->is_main || recorder->innermost->parent
               ? paths_child(&recorder->paths, recorder->innermost, name)
               : paths_hang(&recorder->paths, recorders_main_open(), name, kind);
}

static int find_path(struct recorder *recorder, const char *name, enum tally_region_kind kind,
                     struct path **path)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;
    struct path *innermost = recorder->innermost;

    /* The region is still open because its end had a misspelt name. It is closed now, or in a loop
     * each pass would nest inside the last. */
    if (innermost->had_wrong_end && strcmp(innermost->name, name) == 0)
        recorder_close_within(recorder, innermost->parent);
    int status = PAPI_OK, saved_errno = errno;
    if (recorder->excess_depth || recorder->innermost->depth == MAX_REGION_DEPTH)
        status = FAILF(PAPI_ECOUNT,
                       "regions nest at most %d deep; deeper ones count for the one around them",
                       MAX_REGION_DEPTH);
    else if (strnlen(name, MAX_REGION_NAME) == MAX_REGION_NAME)
        status =
            FAILF(PAPI_EINVAL, "a region's name may have at most %d bytes", MAX_REGION_NAME - 1);
    else if (!recorder_reserve(recorder, recorder->innermost->depth + 1) ||
             !(*path = child_named(recorder, name, kind)))
        status = FAIL_NO_MEMORY();
    errno = saved_errno;
    if (status == PAPI_OK)
        return PAPI_OK;
    recorder->excess_depth++;
    recorder->dropped_entries++;
    return api_fail(regions_complain(&given, status, error_noted()));
}

/* Stores the path to enter, if there is one, with the recorder acquired. */
static NOINLINE int prepare_begin(const char *name, enum tally_region_kind kind, struct path **path)
{
    *path = NULL;
    if (!name)
        return api_fail(NULL_ARGUMENT("name"));
    int status = own_recorder ? PAPI_OK : api_result(recorders_enroll());
    if (!own_recorder)
        return status;
    if (!recorder_acquire(own_recorder)) {
        if (!recorders_are_closed)
            own_recorder->dropped_entries++;
        return refuse_entry();
    }
    int resumed = resume(own_recorder), found = find_path(own_recorder, name, kind, path);
    if (*path && (*path)->parent->last_child && (*path)->parent->last_child != *path)
        (*path)->parent->last_child->follower = *path;
    if (!*path)
        recorder_release(own_recorder);
    return found != PAPI_OK ? found : resumed != PAPI_OK ? resumed : status;
}

ALWAYS_INLINE bool hangs_as_before(const struct path *path)
{
    if (LIKELY(!path->is_hung))
        return true;
    const struct path *main_open = recorders_main_open();
    return main_open == path->main_seen[0] || main_open == path->main_seen[1];
}

/* In a loop, the next region is mostly the one that was entered here last, or else the one that
 * followed that before. */
ALWAYS_INLINE struct path *expected_path(struct recorder *recorder, const char *name)
{
    if (!recorder || !name || !recorder_acquire_quickly(recorder))
        return NULL;
    struct path *innermost = recorder->innermost, *path = innermost->last_child;
    if (UNLIKELY(path && name != path->literal && path->follower &&
                 name == path->follower->literal))
        path = path->follower;
    if (LIKELY(path && recorder_has_counters(recorder) && !recorder->excess_depth &&
               !innermost->had_wrong_end && path_is_named(path, name) && hangs_as_before(path)))
        return path;
    recorder_release(recorder);
    return NULL;
}

int PAPI_hl_region_begin(const char *name)
{
    struct recorder *recorder = own_recorder;
    struct path *path = expected_path(recorder, name), *found;

    if (LIKELY(path))
        return enter(recorder, path, true, PAPI_OK);
    int status = prepare_begin(name, TALLY_REGION_PLAIN, &found);
    return found ? enter(own_recorder, found, recorder_has_counters(own_recorder), status) : status;
}

struct tally_region_sums *tally_region_begin(const char *name, enum tally_region_kind kind)
{
    struct recorder *recorder = own_recorder;
    struct path *path = expected_path(recorder, name), *found;

    if (LIKELY(path)) {
        enter(recorder, path, true, PAPI_OK);
        return &path->sums;
    }
    prepare_begin(name, kind, &found);
    if (!found)
        return NULL;
    found->kind = kind <= TALLY_REGION_CAVEAT ? kind : TALLY_REGION_PLAIN;
    found->literal = name;
    if (kind == TALLY_REGION_PROCESS)
        output_claim_folder();
    enter(own_recorder, found, recorder_has_counters(own_recorder), PAPI_OK);
    return &found->sums;
}

static int end_wrongly(struct recorder *recorder, const char *name)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;
    struct path *innermost = recorder->innermost, *named = innermost;

    while (named->parent && strcmp(named->name, name) != 0)
        named = named->parent;
    if (named->parent) {
        error_note_formatted(
            "the region \"%.200s\" ends while \"%.200s\" is open inside it; both are closed", name,
            innermost->name);
        recorder_close_within(recorder, named);
        recorder_leave(recorder);
    } else if (innermost->parent) {
        error_note_formatted("the region \"%.200s\" ends, but the open one is \"%.200s\"", name,
                             innermost->name);
        innermost->had_wrong_end = true;
    } else {
        error_note_formatted("the region \"%.200s\" ends, but none is open", name);
    }
    return api_fail(regions_complain(&given, PAPI_EINVAL, error_noted()));
}

static NOINLINE int end_slowly(struct recorder *recorder, const char *name)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    recorder_end_change(recorder);
    if (!recorder->is_used)
        checkpoints_begin();
    recorder->is_used = true;
    if (recorder->excess_depth) {
        recorder->excess_depth--;
        return PAPI_OK;
    }
    if (!recorder->innermost->parent || strcmp(recorder->innermost->name, name) != 0)
        return end_wrongly(recorder, name);
    recorder_leave(recorder);
    if (!recorder->is_cut_off)
        return PAPI_OK;
    error_note("regions are only timed, since their counters cannot be read; if the program has "
               "closed their descriptors, PAPI_hl_stop makes the next region open them anew");
    return api_fail(regions_complain(&given, PAPI_ESYS, error_noted()));
}

static NOINLINE int end_without_begin(const char *name)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    if (!name)
        return api_fail(NULL_ARGUMENT("name"));
    int status = refuse_entry();
    return own_recorder
               ? status
               : regions_complain(&given, status, "a region ends on a thread that has begun none");
}

int PAPI_hl_region_end(const char *name)
{
    struct recorder *recorder = own_recorder;
    int status = PAPI_OK;

    if (UNLIKELY(!name || !recorder || !recorder_acquire(recorder)))
        return end_without_begin(name);
    struct path *open = recorder->innermost;
    recorder_begin_change(recorder, open);
    if (UNLIKELY(recorder->excess_depth || !path_is_named(open, name) ||
                 !recorder_leave_quickly(recorder, open)))
        status = end_slowly(recorder, name);
    recorder_end_change(recorder);
    recorder_release(recorder);
    return status;
}

int PAPI_hl_read(const char *name)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;
    struct recorder *recorder = own_recorder;

    if (!name)
        return api_fail(NULL_ARGUMENT("name"));
    if (!recorder || !recorder_acquire(recorder))
        return refuse_entry();
    bool is_inside = recorder->innermost->parent;
    if (is_inside && !recorder_log_read(recorder)) {
        recorder->dropped_reads++;
        regions_complain(&given, PAPI_OK,
                         "a report lists only a thread's first 10,000 entries and reads, so later "
                         "calls of PAPI_hl_read are left out; the regions' totals are whole");
    }
    recorder_release(recorder);
    return is_inside ? PAPI_OK : api_fail(FAIL(PAPI_EMISC, "no region is open"));
}

int PAPI_hl_stop(void)
{
    if (own_recorder)
        own_recorder->cannot_count = false;
    if (hidden_set_purpose() != FOR_REGIONS)
        return api_fail(FAIL(PAPI_ENOEVNT, "this thread's region counters are not running"));
    hidden_set_end(NULL);
    return PAPI_OK;
}
