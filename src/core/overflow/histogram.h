/* Histograms of the program counter, for PAPI_profil and PAPI_sprofil. */
#ifndef TALLY_CORE_OVERFLOW_HISTOGRAM_H
#define TALLY_CORE_OVERFLOW_HISTOGRAM_H

#include <papi.h>
#include <stdint.h>

struct profile {
    const PAPI_sprofil_t *regions; /* the user's array; NULL stands for the one below */
    PAPI_sprofil_t only_region;
    int region_count;
    int flags;
    uint32_t random_state;
};

int histogram_check(const struct profile *profile);

/* Safe in signal handlers. A full bucket stays full. */
void histogram_add(struct profile *profile, const void *address, uint64_t samples);

#endif
