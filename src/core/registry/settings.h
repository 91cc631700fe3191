/* What the environment and the library's options ask for. Each init begins afresh. */
#ifndef TALLY_CORE_REGISTRY_SETTINGS_H
#define TALLY_CORE_REGISTRY_SETTINGS_H

#include "base/compiler.h"

#include <papi.h>
#include <signal.h>
#include <stdbool.h>

/* The one that programs know from PAPI; see core/overflow/alarms.h. */
#define OVERFLOW_SIGNAL (SIGRTMIN + 2)

struct settings {
    bool allow_estimates;
    bool allow_parking;
    atomic_bool is_verbose;     /* failures look at it with no lock */
    PAPI_itimer_option_t timer; /* for polling and rotation */
    int slice_ns;               /* of rotation */
};

extern HIDDEN struct settings settings;

void settings_load(void);

/* A timer any faster would leave the program no time between its signals. */
static inline int settings_practical_ns(int ns)
{
    enum { SHORTEST_NS = 200000 };

    return ns < SHORTEST_NS ? SHORTEST_NS : ns;
}

#endif
