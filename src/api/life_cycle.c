#include "api/api.h"

int PAPI_library_init(int version)
{
    if (version != PAPI_VER_CURRENT)
        return api_fail(FAILF(
            PAPI_EINVAL,
            "%#x is no version of the interface that this library serves; pass PAPI_VER_CURRENT",
            (unsigned)version));
    library_lock();
    int status = library_init();
    return api_leave(status == PAPI_OK ? version : status);
}

int PAPI_is_initialized(void)
{
    return library_level();
}

void PAPI_shutdown(void)
{
    library_lock();
    library_shutdown();
    library_unlock();
}
