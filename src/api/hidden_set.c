#include "api/hidden_set.h"

#include "api/api.h"
#include "api/versioned.h"

int hidden_set_end(long long *values)
{
    struct hidden_set *hidden = &this_thread->hidden;

    thread_warn_hidden_set(false);
    int status = PAPI_stop(hidden->handle, values);
    api_discard_set(hidden->handle);
    hidden->purpose = FOR_NOTHING;
    return status;
}

int hidden_set_adopt(enum hidden_purpose purpose, int handle, int first_code)
{
    if (hidden_set_purpose())
        hidden_set_end(NULL);
    long long real_ns = PAPI_get_real_nsec(), cpu_ns = PAPI_get_virt_nsec();
    int status = PAPI_start(handle);
    if (status != PAPI_OK) {
        api_discard_set(handle);
        return status;
    }
    this_thread->hidden = (struct hidden_set){.purpose = (int)purpose,
                                              .handle = handle,
                                              .code = first_code,
                                              .first_real_ns = real_ns,
                                              .last_real_ns = real_ns,
                                              .first_cpu_ns = cpu_ns,
                                              .last_cpu_ns = cpu_ns};
    return PAPI_OK;
}

int hidden_set_start(enum hidden_purpose purpose, const int *codes, int count)
{
    int handle = PAPI_NULL, status = api_library_init();

    if (status == PAPI_OK)
        status = PAPI_create_eventset(&handle);
    if (status != PAPI_OK)
        return status;
    for (int i = 0; i < count && status == PAPI_OK; i++)
        status = PAPI_add_event(handle, codes[i]);
    if (status == PAPI_OK)
        return hidden_set_adopt(purpose, handle, codes[0]);
    api_discard_set(handle);
    return status;
}

int hidden_set_lap(struct lap *lap)
{
    struct hidden_set *hidden = &this_thread->hidden;

    *lap = (struct lap){0};
    int status = PAPI_accum(hidden->handle, lap->values);
    lap->real_ns = PAPI_get_real_nsec() - hidden->last_real_ns;
    lap->cpu_ns = PAPI_get_virt_nsec() - hidden->last_cpu_ns;
    hidden->last_real_ns += lap->real_ns;
    hidden->last_cpu_ns += lap->cpu_ns;
    hidden->total += lap->values[0];
    return status;
}
