/* The file that PAPI_USER_EVENTS_FILE names. */
#include "fuzz/support/fuzz.h"

#include <papi.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    write_file("events", bytes, size);
    setenv("PAPI_USER_EVENTS_FILE", "events", 1);
    start_afresh();
    use_listed_events(PAPI_UE_MASK, 0, 6);
    use_event(PAPI_L1_DCM);
    return 0;
}
