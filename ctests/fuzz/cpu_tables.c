/* Two files of data/cpus, called "first" and "second". A form feed stands between them. */
#include "fuzz/support/fuzz.h"

#include "base/data_file.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These take the place of those that are compiled in. */
struct data_file cpus_files[] = {{"first", ""}, {"second", ""}, {0}};

/* As src/base/embed writes it. */
static char *embedded(const char *text)
{
    char *whole;

    REQUIRE(asprintf(&whole, "\n%s\n", text ? text : "") > 0);
    return whole;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"A.B", "a.b:u", "cpu_atom/A.B/", "C", "PAPI_L1_DCM", "A.C"};
    char *text = text_of(bytes, size), *rest = text;
    char *first = embedded(strsep(&rest, "\f")), *second = embedded(rest);
    int code;

    cpus_files[0].text = first;
    cpus_files[1].text = second;
    forget_the_machine();
    start_afresh();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (succeeds(PAPI_event_name_to_code(names[i], &code)))
            use_event(code);
    PAPI_shutdown();
    free(first);
    free(second);
    free(text);
    return 0;
}
