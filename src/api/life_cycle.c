#include "api/api.h"

#include "api/versioned.h"

int api_library_init(void)
{
    library_lock();
    int status = api_leave(library_init());
    library_load_for_user_events();
    return status;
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
