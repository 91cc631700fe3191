/* The text form of a validation. */
#include "validate.h"

#include "utils/common/json_output.h"
#include "utils/common/layout.h"

#include <stdio.h>
#include <string.h>

#define ROW "%-23s %-15s %20s %10s  %s\n"

static long long number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void print_check(const json_t *check)
{
    char expected[48], measured[24] = "-";

    if (json_is_integer(json_object_get(check, "expected")))
        snprintf(expected, sizeof expected, "%lld", number_of(check, "expected"));
    else
        snprintf(expected, sizeof expected, "%lld..%lld", number_of(check, "lowest"),
                 number_of(check, "highest"));
    if (json_is_integer(json_object_get(check, "measured")))
        snprintf(measured, sizeof measured, "%lld", number_of(check, "measured"));
    printf(ROW, json_text_at(check, "event"), json_text_at(check, "kernel"), expected, measured,
           json_text_at(check, "verdict"));
    if (json_text_at(check, "reason"))
        print_wrapped("    why: ", json_text_at(check, "reason"));
    if (json_text_at(check, "note") && strcmp(json_text_at(check, "verdict"), "pass") != 0)
        print_wrapped("    note: ", json_text_at(check, "note"));
}

static void print_names(const char *title, const json_t *names)
{
    int column = PAGE_WIDTH;

    if (json_array_size(names) == 0)
        return;
    printf("\n%s", title);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (column + 1 + (int)strlen(name) > PAGE_WIDTH)
            column = printf("\n ");
        column += printf(" %s", name);
    }
    putchar('\n');
}

void print_validation(const json_t *document)
{
    const json_t *checks = json_object_get(document, "checks");

    printf(ROW, "Event", "Kernel", "Expected", "Measured", "Verdict");
    for (size_t i = 0; i < json_array_size(checks); i++)
        print_check(json_array_get(checks, i));
    print_names("Available, but with no kernel:", json_object_get(document, "no_kernel"));
    putchar('\n');
    if (json_text_at(document, "limitation"))
        print_wrapped("", json_text_at(document, "limitation"));
    printf("%lld passed, %lld failed, %lld not validated, on CPU %lld\n",
           number_of(document, "passed"), number_of(document, "failed"),
           number_of(document, "not_validated"), number_of(document, "cpu"));
}
