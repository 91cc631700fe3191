/* The library "lib", whose events the tests publish and read. */
#ifndef TALLY_CTESTS_COMPONENTS_SDE_PRODUCER_H
#define TALLY_CTESTS_COMPONENTS_SDE_PRODUCER_H

#include "support/test.h"

#include <sde_lib.h>

#define SDE(name) "sde:::lib::" name

static inline papi_handle_t producer(void)
{
    need_component("sde");
    return papi_sde_init("lib");
}

static inline void publish(const char *name, int mode, int type, void *variable)
{
    CHECK_OK(papi_sde_register_counter(producer(), name, mode, type, variable));
}

static inline void *created(const char *name, int mode)
{
    void *counter;

    CHECK_OK(papi_sde_create_counter(producer(), name, mode, &counter));
    return counter;
}

static inline int started_set(const char *const names[])
{
    int set = new_set(names);

    CHECK_OK(PAPI_start(set));
    return set;
}

#endif
