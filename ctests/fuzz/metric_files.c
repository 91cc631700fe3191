/* A file of metrics. */
#include "base/error.h"
#include "fuzz/support/fuzz.h"

#include "events/metric_files.h"

#include <string.h>

static const char *object_to_uncore(const char *name)
{
    return strchr(name, '/') ? name : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct recipe recipe;
    struct metric_list list = {0};
    struct figure_formula figure;

    write_file("metric.txt", bytes, size);
    REQUIRE(metric_list_add_file(&list, "metric.txt") == PAPI_OK || *error_noted());
    for (int number = 0; number < list.count; number++)
        if (metric_choose(list.each[number], object_to_uncore, &recipe) == PAPI_OK)
            for (int i = 0; i < recipe.figure_count; i++)
                REQUIRE(figure_parse(recipe.figures[i].formula, &figure) == PAPI_OK);
        else
            REQUIRE(*error_noted() && recipe.name && recipe.description);
    metric_list_free(&list);
    return 0;
}
