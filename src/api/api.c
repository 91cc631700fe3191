#include "api/api.h"

#include "core/handles.h"

int api_enter(void)
{
    library_lock();
    return library_check_initialized();
}

void api_enter_anytime(void)
{
    library_lock();
    components_prepare();
}

int api_leave(int result)
{
    library_unlock();
    return api_result(result);
}

int api_answer(int result)
{
    if (result < 0)
        error_publish(result);
    return result;
}

int api_begin_change(int handle, struct eventset **set)
{
    library_lock();
    struct eventset *found = handle_lookup(handle);
    int status = found ? eventset_begin_change(found) : handle_refuse();

    *set = status == PAPI_OK ? found : NULL;
    return status;
}

int api_end_change(struct eventset *set, int result)
{
    if (set)
        eventset_end_change(set);
    return api_leave(result);
}

int api_begin_visit(int handle, struct eventset **set)
{
    struct eventset *found = handle_lookup(handle);
    int status = found ? eventset_visit(found) : handle_refuse();

    *set = status == PAPI_OK ? found : NULL;
    return status;
}

int api_end_visit(struct eventset *set, int result)
{
    if (set)
        eventset_end_visit(set);
    return api_result(result);
}
