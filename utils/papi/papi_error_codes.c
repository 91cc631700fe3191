/* Lists the library's error codes. It never starts the library, so it works when that fails. */
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <stdio.h>

static bool as_json;

static const struct utility_option options[] = {JSON_OPTION(&as_json), {0}};

static const struct utility utility = {.purpose = "Lists the error codes and their texts.",
                                       .options = options};

static void print_errors(void)
{
    print_rule('-');
    printf("For PAPI Version: %s\n", interface_version());
    print_rule('-');
    for (int code = PAPI_OK; code > -PAPI_NUM_ERRORS; code--)
        printf("Error code %4d: %s\n", code, PAPI_strerror(code));
    printf("There are %d error codes defined\n", PAPI_NUM_ERRORS);
    print_rule('-');
}

static json_t *errors_json(void)
{
    json_t *document = json_object(), *errors = json_array();

    for (int code = PAPI_OK; code > -PAPI_NUM_ERRORS; code--) {
        json_t *error = json_object();
        json_put(error, "code", json_integer(code));
        json_put(error, "text", json_text(PAPI_strerror(code)));
        json_push(errors, error);
    }
    json_put(document, "papi_version", json_text(interface_version()));
    json_put(document, "errors", errors);
    return document;
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    if (as_json)
        print_json(errors_json());
    else
        print_errors();
    return finish_program();
}
