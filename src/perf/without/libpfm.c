/* Stands in for ../libpfm.c under --without-libpfm: no vendor's name is known. */
#include "perf/libpfm.h"

#include "base/error.h"
#include "build_config.h"

int libpfm_encode(const char *name, struct perf_encoding *encoding)
{
    *encoding = (struct perf_encoding){0};
    return FAILF(PAPI_ENOEVNT, NO_SUCH_EVENT ", and " LACKS_LIBPFM, name);
}

void libpfm_list(const char *parent, tally_name_visitor *visit, void *context)
{
    (void)parent;
    (void)visit;
    (void)context;
}

bool libpfm_is_uncore(const char *pmu)
{
    (void)pmu;
    return false;
}

void libpfm_pmu_names(char **names, int capacity)
{
    (void)names;
    (void)capacity;
}
