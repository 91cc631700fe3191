#include "validate_output.h"

#include "../common/layout.h"

#include <stdio.h>
#include <string.h>

#define ROW "%-23s %-15s %20s %10s  %s\n"

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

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
    printf(ROW, text_of(check, "event"), text_of(check, "kernel"), expected, measured,
           text_of(check, "verdict"));
    if (text_of(check, "reason"))
        print_wrapped("    why: ", text_of(check, "reason"));
    if (text_of(check, "note") && strcmp(text_of(check, "verdict"), "pass") != 0)
        print_wrapped("    note: ", text_of(check, "note"));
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
    if (text_of(document, "limitation"))
        print_wrapped("", text_of(document, "limitation"));
    printf("%lld passed, %lld failed, %lld not validated, on CPU %lld\n",
           number_of(document, "passed"), number_of(document, "failed"),
           number_of(document, "not_validated"), number_of(document, "cpu"));
}
