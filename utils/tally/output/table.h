/*
 * The table through which every subcommand prints its results. A table is a function that yields
 * rows, so none is ever stored. A row is an array of cells, each with a key such as "path", "rank",
 * "thread" or "value". A writer picks the cells that it shows by their keys, and alone knows how to
 * quote, round and align them.
 */
#ifndef TALLY_OUTPUT_TABLE_H
#define TALLY_OUTPUT_TABLE_H

#include "base/compiler.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* From best to worst. A partial value lacks some of a region's calls. */
enum quality { EXACT, SCALED, ESTIMATED, PARTIAL, NOT_COUNTED, UNAVAILABLE };
extern const char *const quality_names[];

static inline enum quality worse(enum quality first, enum quality second)
{
    return first > second ? first : second;
}

/* Whole numbers are exact up to 2^64, or 2^53 on 32-bit Arm. Larger sums round, and never wrap. */
typedef long double amount;

enum cell_kind {
    CELL_ABSENT,
    CELL_WORD, /* CSV quotes it only where it must */
    CELL_TEXT, /* CSV quotes it, and spells out its control characters */
    CELL_WHOLE,
    CELL_AMOUNT, /* one that is not finite is null in JSON, and empty in CSV */
    CELL_JSON,   /* these last two are for JSON only */
    CELL_TABLE
};

/* How the text writer shows a number. */
enum style {
    FIXED,       /* 1234.50, with that many decimals */
    GROUPED,     /* 1,234.50 */
    PERCENT,     /* 12.50% */
    SIGNIFICANT, /* 1234.5, with that many digits at most */
    PREFIXED,    /* 1.23 M */
    DURATION     /* 1.23 ms, from nanoseconds */
};

struct cell {
    const char *key;
    enum cell_kind kind;
    enum quality quality; /* the text writer marks it */
    enum style style;
    bool is_ratio;            /* below 0.1, text gives it three significant digits */
    int digits, csv_decimals; /* with no csv_decimals, CSV has all the digits */
    amount amount;
    union {
        const char *text; /* NULL makes the cell absent */
        long long whole;
        const json_t *json; /* with no key, an object's members join the row */
        const struct table *table;
    };
};

/* After the value, each takes further fields, such as .style = GROUPED. */
#define WORD(name, ...) ((struct cell){.key = (name), .kind = CELL_WORD, .text = __VA_ARGS__})
#define TEXT(name, ...) ((struct cell){.key = (name), .kind = CELL_TEXT, .text = __VA_ARGS__})
#define WHOLE(name, ...) ((struct cell){.key = (name), .kind = CELL_WHOLE, .whole = __VA_ARGS__})
#define AMOUNT(name, ...) ((struct cell){.key = (name), .kind = CELL_AMOUNT, .amount = __VA_ARGS__})
#define JSON(name, value) ((struct cell){.key = (name), .kind = CELL_JSON, .json = (value)})
#define TABLE(name, ...)                                                                           \
    ((struct cell){.key = (name), .kind = CELL_TABLE, .table = &(struct table){__VA_ARGS__}})
#define ONLY_IF(condition, ...) ((condition) ? (__VA_ARGS__) : (struct cell){0})

/* Each writer begins with this. A row of no cells is an empty line of text, and else nothing. */
struct writer {
    void (*put_row)(struct writer *writer, const struct cell *cells, size_t count);
};
#define PUT_ROW(writer, cells) (writer)->put_row(writer, cells, LENGTH_OF(cells))

/* How the JSON writer shows the rows. */
enum shape {
    OBJECTS,       /* [{...}, {...}] */
    NAMED_OBJECTS, /* {"first cell's text": {the other cells}, ...} */
    ONE_OBJECT,    /* {...} */
    VALUES         /* [first cell, first cell] */
};

struct table {
    void (*yield_rows)(struct writer *writer, const void *source); /* the same rows each time */
    const void *source;
    const char *keys; /* "a,b": CSV's columns, and JSON's members. NULL gives all */
    enum shape shape;
};

/* A column of text. One that no row has is left out. */
struct column {
    const char *key, *heading; /* all of the columns have headings, or none */
    int gap, width;            /* the blanks before it, and its least width */
    int max_width;             /* longer text loses its middle; 0 for no limit */
    bool is_left, is_fixed;    /* a fixed one keeps its width, and long text pushes the rest on */
};

/* With wraps, columns that do not fit the line go on in further tables, beside the first again. */
void write_text(FILE *stream, const struct table *table, const struct column *columns, size_t count,
                bool wraps);

/* Prints each string of the array on a line of its own. */
void write_notes(FILE *stream, const json_t *notes, const char *before, const char *after);

/* The line that explains the text writer's mark for that quality, or NULL. */
const char *quality_legend(enum quality quality);

/* A new string, such as "1.23 ms". */
char *format_duration(amount ns);

void write_csv(FILE *stream, const struct table *table, bool has_header);

/* One object, in printable ASCII with no '<', so it is safe on a terminal and in an HTML script. */
void write_json(FILE *stream, const struct cell *cells, size_t count, bool is_one_line);

/* For the writers. The search starts at *next, and leaves it after the cell. NULL if it is absent.
 */
const struct cell *find_cell(const struct cell *cells, size_t count, const char *key, size_t length,
                             size_t *next);
bool is_absent(const struct cell *cell);

/* Prints a number with all its digits if it is whole, and else with 15. False if it is not finite.
 */
bool print_number(FILE *stream, const struct cell *cell);

#endif
