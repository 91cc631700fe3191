/* A table as CSV. */
#include "printable.h"
#include "table.h"
#include "utils/common/quoting.h"

#include <stdlib.h>
#include <string.h>

struct csv_writer {
    struct writer writer;
    FILE *stream;
    const char *keys;
};

static void print_cell(FILE *stream, const struct cell *cell)
{
    if (cell->kind == CELL_WORD) {
        print_csv_word(stream, cell->text);
    } else if (cell->kind == CELL_TEXT) {
        char *safe = printable(cell->text);
        print_csv_quoted(stream, safe);
        free(safe);
    } else if (cell->csv_decimals) {
        fprintf(stream, "%.*Lf", cell->csv_decimals, cell->amount);
    } else if (cell->kind == CELL_WHOLE || cell->kind == CELL_AMOUNT) {
        print_number(stream, cell);
    }
}

static void put_all_cells(FILE *stream, const struct cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i].kind != CELL_ABSENT) {
            fputs(i ? "," : "", stream);
            print_cell(stream, &cells[i]);
        }
    putc('\n', stream);
}

static void put_row(struct writer *writer, const struct cell *cells, size_t count)
{
    const struct csv_writer *csv = (struct csv_writer *)writer;
    size_t next = 0;

    if (!csv->keys) {
        put_all_cells(csv->stream, cells, count);
        return;
    }
    for (const char *key = csv->keys; count && *key; key += *key == ',') {
        size_t length = strcspn(key, ",");
        const struct cell *cell = find_cell(cells, count, key, length, &next);

        if (cell)
            print_cell(csv->stream, cell);
        key += length;
        putc(*key ? ',' : '\n', csv->stream);
    }
}

void write_csv(FILE *stream, const struct table *table, bool has_header)
{
    struct csv_writer csv = {{put_row}, stream, table->keys};

    if (has_header)
        fprintf(stream, "%s\n", table->keys);
    table->yield_rows(&csv.writer, table->source);
}
