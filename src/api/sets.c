#include "api/api.h"

#include "core/members.h"
#include "core/overflow/overflow.h"
#include "core/ownership.h"

typedef int member_change(struct eventset *set, int code);

static int create(int *handle)
{
    if (!handle)
        return NULL_ARGUMENT("set");
    if (*handle != PAPI_NULL)
        return FAIL(PAPI_EINVAL, "the handle must hold PAPI_NULL before the call");
    int created = ownership_create_set();
    if (created < 0)
        return created;
    *handle = created;
    return PAPI_OK;
}

int PAPI_create_eventset(int *set)
{
    int status = api_enter();

    return api_leave(status == PAPI_OK ? create(set) : status);
}

int PAPI_destroy_eventset(int *set)
{
    struct eventset *found;

    if (!set)
        return api_fail(NULL_ARGUMENT("set"));
    int status = api_write_lock(*set, &found);
    if (status == PAPI_OK && found->entry_count)
        status =
            FAIL(PAPI_EINVAL, "the event set still has events; call PAPI_cleanup_eventset first");
    if (status == PAPI_OK) {
        ownership_destroy_set(found);
        *set = PAPI_NULL;
    }
    return api_write_unlock(found, status);
}

int PAPI_cleanup_eventset(int set)
{
    struct eventset *found;
    int status = api_write_lock(set, &found);

    if (status == PAPI_OK)
        members_clear(found);
    return api_write_unlock(found, status);
}

void api_discard_set(int handle)
{
    PAPI_cleanup_eventset(handle);
    PAPI_destroy_eventset(&handle);
}

static int change_one(int handle, member_change *change, int argument)
{
    struct eventset *set;
    int status = api_write_lock(handle, &set);

    return api_write_unlock(set, status == PAPI_OK ? change(set, argument) : status);
}

static int change_named(int handle, member_change *change, const char *name)
{
    struct eventset *set;

    library_load_for_events(name);
    int code, status = api_write_lock(handle, &set);
    if (!library_level())
        status = library_check_initialized();
    if (status == PAPI_OK)
        status = name ? event_find(name, &code) : NULL_ARGUMENT("name");
    return api_write_unlock(set, status == PAPI_OK ? change(set, code) : status);
}

static int change_many(int handle, member_change *change, const int *codes, int count)
{
    if (!codes)
        return api_fail(NULL_ARGUMENT("codes"));
    if (count <= 0)
        return api_fail(FAIL(PAPI_EINVAL, "the number of events must be positive"));
    for (int done = 0; done < count; done++) {
        int status = change_one(handle, change, codes[done]);
        if (status != PAPI_OK)
            return done ? done : status;
    }
    return PAPI_OK;
}

int tally_keep_together(int set, const int *codes, int count)
{
    struct eventset *found;
    int status = api_write_lock(set, &found);

    if (status == PAPI_OK)
        status = !codes       ? NULL_ARGUMENT("codes")
                 : count <= 0 ? FAIL(PAPI_EINVAL, "the number of events must be positive")
                              : members_keep_together(found, codes, count);
    return api_write_unlock(found, status);
}

int PAPI_assign_eventset_component(int set, int component)
{
    library_load_component(component);
    return change_one(set, members_bind, component);
}

int PAPI_add_event(int set, int code)
{
    return change_one(set, members_add, code);
}

int PAPI_add_named_event(int set, const char *name)
{
    return change_named(set, members_add, name);
}

int PAPI_add_events(int set, int *codes, int count)
{
    return change_many(set, members_add, codes, count);
}

int PAPI_remove_event(int set, int code)
{
    return change_one(set, members_remove, code);
}

int PAPI_remove_named_event(int set, const char *name)
{
    return change_named(set, members_remove, name);
}

int PAPI_remove_events(int set, int *codes, int count)
{
    return change_many(set, members_remove, codes, count);
}

int PAPI_get_eventset_component(int set)
{
    struct eventset *found;
    int status = api_read_ref(set, &found);

    if (status == PAPI_OK)
        status = eventset_check_bound(found);
    return api_read_unref(found, status == PAPI_OK ? found->component : status);
}

int PAPI_num_events(int set)
{
    struct eventset *found;
    int status = api_read_ref(set, &found);

    return api_read_unref(found, status == PAPI_OK ? found->entry_count : status);
}

static int list_events(const struct eventset *set, int *codes, int *count)
{
    if (!count || *count < 0)
        return FAIL(PAPI_EINVAL, "count must point to the capacity of codes, or to 0");
    if (*count == 0) {
        *count = set->entry_count;
        return PAPI_OK;
    }
    if (!codes)
        return NULL_ARGUMENT("codes");
    if (*count > set->entry_count)
        *count = set->entry_count;
    for (int i = 0; i < *count; i++)
        codes[i] = set->entries[i].definition.code;
    return PAPI_OK;
}

int PAPI_list_events(int set, int *codes, int *count)
{
    struct eventset *found;
    int status = api_read_ref(set, &found);

    return api_read_unref(found, status == PAPI_OK ? list_events(found, codes, count) : status);
}

static int state_bits(const struct eventset *set)
{
    const struct set_options *options = &set->options;

    return (set->is_running ? PAPI_RUNNING : PAPI_STOPPED) | overflow_state(set) |
           (options->multiplexes ? PAPI_MULTIPLEXING : 0) |
           (options->attached_tid ? PAPI_ATTACHED : 0) | (options->has_cpu ? PAPI_CPU_ATTACHED : 0);
}

int PAPI_state(int set, int *status)
{
    struct eventset *found;
    int result = api_read_ref(set, &found);

    if (result == PAPI_OK && !status)
        result = NULL_ARGUMENT("status");
    if (result == PAPI_OK)
        *status = state_bits(found);
    return api_read_unref(found, result);
}
