#include "figures.h"

#include "../common/heap.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OUTER_PATH_LENGTH = 500 };

const char *const figure_names[] = {
    [TOTAL] = "total",       [MIN] = "min",           [MEAN] = "mean",
    [MAX] = "max",           [RANKS] = "ranks",       [IMBALANCE] = "imbalance",
    [MIN_RANK] = "min_rank", [MAX_RANK] = "max_rank", [COVERAGE] = "coverage"};

amount figure_of(const struct call_tree *tree, const struct region *region, size_t metric,
                 enum figure figure)
{
    const struct cell *cell = &region->cells[metric];
    enum metric_kind kind = tree->metrics[metric].kind;

    if (!cell->rank_count)
        return figure == RANKS ? 0 : NAN;
    amount mean = cell->sum / (amount)cell->rank_count;
    const amount figures[FIGURE_COUNT] = {
        [TOTAL] = kind >= KIND_INSTANT ? cell->numerator / cell->denominator
                  : tree->metrics[metric].scope == WHOLE_MACHINE ? cell->numerator
                                                                 : cell->sum,
        [MIN] = cell->min,
        [MEAN] = mean,
        [MAX] = cell->max,
        [IMBALANCE] = cell->min == cell->max       ? 0
                      : cell->min < 0 || mean <= 0 ? NAN
                                                   : cell->max / mean - 1,
        [MIN_RANK] = (amount)cell->min_rank,
        [MAX_RANK] = (amount)cell->max_rank,
        [RANKS] = (amount)cell->rank_count,
        [COVERAGE] = kind == KIND_DERIVED ? NAN : roundl(cell->coverage * 1e6L) / 1e6L};
    return figures[figure];
}

void print_amount(amount value, const char *text_for_nan)
{
    if (!isfinite(value))
        fputs(text_for_nan, stdout);
    else if (fabsl(value) < 1e30L && (value == floorl(value) || fabsl(value) >= 1e15L))
        printf("%.0Lf", value);
    else
        printf("%.15Lg", value);
}

char *region_path(const struct region *region)
{
    char outer[MAX_OUTER_PATH_LENGTH + 1] = "", *start = outer + MAX_OUTER_PATH_LENGTH;
    const struct region *above = region->parent;

    for (; above->parent && strlen(above->name) < (size_t)(start - outer); above = above->parent) {
        size_t length = strlen(above->name);
        start -= length + 1;
        *(char *)mempcpy(start, above->name, length) = '/';
    }
    return formatted("%s%s%s", above->parent ? ".../" : "", start, region->name);
}
