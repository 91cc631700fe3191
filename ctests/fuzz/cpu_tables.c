/* Two tables and a vendor's list in TALLY_DATA_PATH. Form feeds stand between them. */
#include "fuzz/support/fuzz.h"

#include <papi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const paths[] = {"site/second.txt", "site/cpus/first.txt",
                                        "site/vendor/list.txt"};
    static const char *const names[] = {"A.B",  "a:b:c=1:u",   "cpu_atom/A.B/",
                                        "x::C", "PAPI_L1_DCM", "A.B.C"};
    char *text = text_of(bytes, size), *rest = text;
    int code;

    mkdir("site", 0777);
    mkdir("site/cpus", 0777);
    mkdir("site/vendor", 0777);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const char *part = rest ? strsep(&rest, "\f") : "";
        write_file(paths[i], part, strlen(part));
    }
    setenv("TALLY_DATA_PATH", "site", 1);
    forget_the_machine();
    start_afresh();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (succeeds(PAPI_event_name_to_code(names[i], &code)))
            use_event(code);
    PAPI_shutdown();
    free(text);
    return 0;
}
