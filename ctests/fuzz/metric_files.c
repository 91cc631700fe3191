/* A file of data/metrics. */
#include "base/error.h"
#include "fuzz/support/fuzz.h"

#include "metrics/metrics.h"

#include <stdlib.h>
#include <string.h>

static const char *object_to_uncore(const char *name)
{
    return strchr(name, '/') ? name : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = text_of(bytes, size);
    struct data_file file = {"made-up", text};
    struct figure_formula figure;
    struct recipe recipe;

    metric_read(&file, SHARED_PART, &recipe);
    if (metric_choose(&file, object_to_uncore, &recipe) == PAPI_OK)
        for (int i = 0; i < recipe.figure_count; i++)
            REQUIRE(figure_parse(recipe.figures[i].formula, &figure) == PAPI_OK);
    else
        REQUIRE(*error_noted() && recipe.name && recipe.description);
    free(text);
    return 0;
}
