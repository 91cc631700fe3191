#include "api/api.h"

#include "core/registry/components.h"
#include "platform/devices.h"
#include "platform/hardware.h"
#include "platform/process.h"

static int enter_with_topology(void)
{
    if (library_level())
        library_load_topology();
    return api_enter();
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    int status = enter_with_topology();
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

/* Stores the index of the component that knows the class's devices, or a negative number. */
static int enter_for_class(const void *handle, int *component)
{
    if (devices_are_nvidias(handle))
        library_load_for_events("nvml:::");
    int status = enter_with_topology();
    *component = status == PAPI_OK && devices_are_nvidias(handle) ? component_find("nvml") : -1;
    if (*component >= 0 &&
        !(component_at(*component)->count_devices && component_at(*component)->describe_device))
        *component = -1;
    return status;
}

int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    int component;

    if (!value)
        return api_fail(NULL_ARGUMENT("value"));
    int status = enter_for_class(handle, &component);
    if (status == PAPI_OK)
        status = devices_class_attribute(handle, attribute, value);
    if (status != PAPI_OK || component < 0)
        return api_leave(status);
    const bool works = component_check_enabled(component) == PAPI_OK;
    if (attribute == PAPI_DEV_TYPE_ATTR__INT_COUNT && works)
        *(int *)value = component_at(component)->count_devices();
    if (attribute == PAPI_DEV_TYPE_ATTR__CHAR_STATUS)
        *(const char **)value =
            works ? "Device Initialized" : component_info(component)->disabled_reason;
    return api_leave(PAPI_OK);
}

int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value)
{
    int component;

    if (!value)
        return api_fail(NULL_ARGUMENT("value"));
    int status = enter_for_class(handle, &component);
    if (component >= 0 && component_check_enabled(component) == PAPI_OK)
        return api_leave(component_at(component)->describe_device(id, attribute, value));
    return api_leave(status == PAPI_OK ? devices_attribute(handle, id, attribute, value) : status);
}
