#include "api/api.h"

#include "platform/devices.h"
#include "platform/hardware.h"
#include "platform/process.h"

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    int status = api_enter();
    const PAPI_hw_info_t *info = status == PAPI_OK ? hardware_info() : NULL;

    api_leave(status == PAPI_OK && !info ? PAPI_ESYS : status);
    return info;
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    int status = api_enter();
    const PAPI_exe_info_t *info = status == PAPI_OK ? process_executable() : NULL;

    api_leave(status);
    return info;
}

const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    int status = api_enter();
    const PAPI_shlib_info_t *info = status == PAPI_OK ? process_libraries() : NULL;

    api_leave(status == PAPI_OK && !info ? PAPI_ENOMEM : status);
    return info;
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *info)
{
    return api_result(info ? process_memory(info) : NULL_ARGUMENT("info"));
}

int PAPI_enum_dev_type(int mask, void **handle)
{
    if (!handle)
        return api_fail(NULL_ARGUMENT("handle"));
    int status = library_check_initialized();
    return status != PAPI_OK ? api_fail(status) : api_answer(devices_next_class(mask, handle));
}

int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    if (!value)
        return api_fail(NULL_ARGUMENT("value"));
    int status = api_enter();
    return api_leave(status == PAPI_OK ? devices_class_attribute(handle, attribute, value)
                                       : status);
}

int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value)
{
    if (!value)
        return api_fail(NULL_ARGUMENT("value"));
    int status = api_enter();
    return api_leave(status == PAPI_OK ? devices_attribute(handle, id, attribute, value) : status);
}
