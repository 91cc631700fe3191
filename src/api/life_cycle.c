#include "api/api.h"

#include "api/versioned.h"

int api_library_init(void)
{
    library_load_for_init();
    library_lock();
    return api_leave(library_init());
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
