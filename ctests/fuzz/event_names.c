/* An event's name, in any spelling and of any component. */
#include "fuzz/support/fuzz.h"

#include <papi.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *name = text_of(bytes, size);
    PAPI_event_info_t info;
    int code, again;

    start_afresh();
    if (succeeds(PAPI_event_name_to_code(name, &code))) {
        REQUIRE(PAPI_event_name_to_code(name, &again) == PAPI_OK && again == code);
        if (succeeds(PAPI_get_event_info(code, &info)))
            REQUIRE(PAPI_event_name_to_code(info.symbol, &again) == PAPI_OK && again == code);
        use_event(code);
    }
    free(name);
    return 0;
}
