/* The life of the library and of its threads. PAPIF_library_init is in versions.c. */
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

ROUTINE(is_initialized, IS_INITIALIZED, int *level)
{
    *level = PAPI_is_initialized();
}

ROUTINE(shutdown, SHUTDOWN, void)
{
    PAPI_shutdown();
}

ROUTINE(set_debug, SET_DEBUG, const int *level, int *status)
{
    *status = PAPI_set_debug(*level);
}

ROUTINE(perror, PERROR, const char *prefix, size_t length)
{
    struct trimmed buffer;

    PAPI_perror(padded_trim(&buffer, prefix, length));
}

ROUTINE(thread_init, THREAD_INIT, unsigned long (*id_function)(void), int *status)
{
    *status = PAPI_thread_init(id_function);
}

ROUTINE(thread_id, THREAD_ID, long long *id)
{
    *id = (long)PAPI_thread_id();
}

ROUTINE(register_thread, REGISTER_THREAD, int *status)
{
    *status = PAPI_register_thread();
}

ROUTINE(unregister_thread, UNREGISTER_THREAD, int *status)
{
    *status = PAPI_unregister_thread();
}

/* PAPI exports this misspelling too. */
ROUTINE(unregster_thread, UNREGSTER_THREAD, int *status)
{
    *status = PAPI_unregister_thread();
}

ROUTINE(lock, LOCK, const int *lock, int *status)
{
    *status = PAPI_lock(*lock);
}

ROUTINE(unlock, UNLOCK, const int *lock, int *status)
{
    *status = PAPI_unlock(*lock);
}
SYNONYM(unlock, PAPIF_unlock);
