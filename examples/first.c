#include <papi.h>
#include <stdio.h>

static volatile char pages[1000][4096];

int main(void)
{
    int set = PAPI_NULL;
    long long values[2];

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, "PAPI_TOT_CYC") != PAPI_OK ||
        PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK || PAPI_start(set) != PAPI_OK) {
        PAPI_perror("first");
        return 1;
    }
    for (int i = 0; i < 1000; i++)
        pages[i][4095] = 1;
    PAPI_stop(set, values);
    printf("PAPI_TOT_CYC %lld\nperf::PAGE-FAULTS %lld\n", values[0], values[1]);
    return 0;
}
