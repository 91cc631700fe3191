#include "derivations.h"

#include "../common/heap.h"
#include "metrics/metrics.h"

#include <stdlib.h>
#include <string.h>

void derivations_add(struct derivations *list, const char *name, const char *unit,
                     const struct figure_formula *formula)
{
    list->each = room_for_next(list->each, list->count, sizeof *list->each);
    list->each[list->count++] = (struct derivation){
        must_have(strdup(name)), unit ? must_have(strdup(unit)) : NULL, *formula};
}

void derivations_add_usual(struct derivations *list)
{
    struct recipe recipe;
    struct figure_formula formula;

    for (const struct data_file *metric = metrics_files; metric->name; metric++) {
        metric_read(metric, SHARED_PART, &recipe);
        for (int i = 0; i < recipe.figure_count; i++) {
            const struct metric_figure *figure = &recipe.figures[i];
            if (figure->is_usual && figure_parse(figure->formula, &formula) == PAPI_OK)
                derivations_add(list, figure->name, NULL, &formula);
        }
    }
}

void derivations_merge(struct derivations *list, const struct derivations *more)
{
    for (size_t i = 0; i < more->count; i++) {
        const struct derivation *added = &more->each[i];
        bool is_known = false;
        for (size_t known = 0; known < list->count && !is_known; known++)
            is_known = strcmp(list->each[known].name, added->name) == 0;
        if (!is_known)
            derivations_add(list, added->name, added->unit, &added->formula);
    }
}

void derivations_clear(struct derivations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->each[i].name);
        free(list->each[i].unit);
    }
    free(list->each);
    *list = (struct derivations){0};
}
