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

int api_write_lock(int handle, struct eventset **set)
{
    library_lock();
    struct eventset *found = handle_lookup(handle);
    int status = found ? eventset_write_lock(found) : handle_refuse();

    *set = status == PAPI_OK ? found : NULL;
    return status;
}

int api_write_unlock(struct eventset *set, int result)
{
    if (set)
        eventset_write_unlock(set);
    return api_leave(result);
}

int api_read_ref(int handle, struct eventset **set)
{
    struct eventset *found = handle_lookup(handle);
    int status = found ? eventset_read_ref(found) : handle_refuse();

    /* Another thread may have destroyed the set meanwhile, and made a new one in its memory. */
    if (status == PAPI_OK && found->handle != handle) {
        eventset_read_unref(found);
        status = handle_refuse();
    }
    *set = status == PAPI_OK ? found : NULL;
    return status;
}

int api_read_unref(struct eventset *set, int result)
{
    if (set)
        eventset_read_unref(set);
    return api_result(result);
}
