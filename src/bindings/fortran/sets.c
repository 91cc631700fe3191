/* Event sets and their members. */
#include "api/api.h"
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

static THREAD_LOCAL int newest_set = PAPI_NULL;

ROUTINE(create_eventset, CREATE_EVENTSET, int *set, int *status)
{
    *status = PAPI_create_eventset(set);
    if (*status == PAPI_OK)
        newest_set = *set;
}

ROUTINE(destroy_eventset, DESTROY_EVENTSET, int *set, int *status)
{
    bool is_newest = *set == newest_set;

    *status = PAPI_destroy_eventset(set);
    if (*status == PAPI_OK && is_newest)
        newest_set = PAPI_NULL;
}

/* The interface gives this routine no set, so it takes the one that the thread created last. */
ROUTINE(set_inherit, SET_INHERIT, const int *inherit, int *status)
{
    if (newest_set == PAPI_NULL)
        *status = api_fail(FAIL(PAPI_ENOEVST, "create the event set before PAPIF_set_inherit"));
    else
        *status = PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {newest_set, *inherit}});
}

ROUTINE(cleanup_eventset, CLEANUP_EVENTSET, const int *set, int *status)
{
    *status = PAPI_cleanup_eventset(*set);
}

ROUTINE(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT, const int *set, const int *component,
        int *status)
{
    *status = PAPI_assign_eventset_component(*set, *component);
}

ROUTINE(add_event, ADD_EVENT, const int *set, const int *code, int *status)
{
    *status = PAPI_add_event(*set, *code);
}

ROUTINE(add_named_event, ADD_NAMED_EVENT, const int *set, const char *name, int *status,
        size_t length)
{
    struct trimmed buffer;

    *status = PAPI_add_named_event(*set, padded_trim(&buffer, name, length));
}

ROUTINE(add_events, ADD_EVENTS, const int *set, int *codes, const int *count, int *status)
{
    *status = PAPI_add_events(*set, codes, *count);
}

ROUTINE(remove_event, REMOVE_EVENT, const int *set, const int *code, int *status)
{
    *status = PAPI_remove_event(*set, *code);
}

ROUTINE(remove_named_event, REMOVE_NAMED_EVENT, const int *set, const char *name, int *status,
        size_t length)
{
    struct trimmed buffer;

    *status = PAPI_remove_named_event(*set, padded_trim(&buffer, name, length));
}

ROUTINE(remove_events, REMOVE_EVENTS, const int *set, int *codes, const int *count, int *status)
{
    *status = PAPI_remove_events(*set, codes, *count);
}

ROUTINE(num_events, NUM_EVENTS, const int *set, int *count)
{
    *count = PAPI_num_events(*set);
}

ROUTINE(list_events, LIST_EVENTS, const int *set, int *codes, int *count, int *status)
{
    *status = PAPI_list_events(*set, codes, count);
}

ROUTINE(state, STATE, const int *set, int *state, int *status)
{
    *status = PAPI_state(*set, state);
}
