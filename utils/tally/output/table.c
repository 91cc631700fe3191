#include "table.h"

#include <math.h>
#include <string.h>

const char *const quality_names[] = {
    [EXACT] = "exact",     [SCALED] = "scaled",           [ESTIMATED] = "estimated",
    [PARTIAL] = "partial", [NOT_COUNTED] = "not counted", [UNAVAILABLE] = "unavailable"};

bool is_absent(const struct cell *cell)
{
    return cell->kind == CELL_ABSENT || (cell->kind <= CELL_TEXT && !cell->text);
}

const struct cell *find_cell(const struct cell *cells, size_t count, const char *key, size_t length,
                             size_t *next)
{
    for (size_t i = 0, at = *next; i < count; i++, at++) {
        at = at < count ? at : 0;
        if (!is_absent(&cells[at]) && strncmp(cells[at].key, key, length) == 0 &&
            !cells[at].key[length]) {
            *next = at + 1;
            return &cells[at];
        }
    }
    return NULL;
}

bool print_number(FILE *stream, const struct cell *cell)
{
    amount size = cell->kind == CELL_WHOLE ? 0 : fabsl(cell->amount);

    if (cell->kind == CELL_WHOLE)
        fprintf(stream, "%lld", cell->whole);
    else if (size < 1e18L && (amount)(long long)size == size) /* far quicker than %Lf */
        fprintf(stream, "%lld", (long long)cell->amount);
    else if (size >= 1e15L && size < 1e30L)
        fprintf(stream, "%.0Lf", cell->amount);
    else if (isfinite(size))
        fprintf(stream, "%.15Lg", cell->amount);
    return isfinite(size);
}
