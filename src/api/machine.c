#include "api/api.h"

#include "platform/hardware.h"

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    int status = api_enter();
    const PAPI_hw_info_t *info = status == PAPI_OK ? hardware_info() : NULL;

    api_leave(status == PAPI_OK && !info ? PAPI_ESYS : status);
    return info;
}
