/* What the readers of each format share. A field that is wrong makes the file unusable. */
#ifndef TALLY_REPORT_FIELDS_H
#define TALLY_REPORT_FIELDS_H

#include "file.h"
#include "utils/common/heap.h"

/* Keeps the first cause. */
#define REFUSE(file, ...)                                                                          \
    ((file)->why_unusable = (file)->why_unusable ? (file)->why_unusable : formatted(__VA_ARGS__))

/* As strtold, but several times as quick for plain decimals. */
amount scan_amount(const char *text, const char **end);

amount parse_amount(struct report_file *file, const char *text, const char *what);
amount amount_at(struct report_file *file, const struct node *object, const char *key);
amount count_at(struct report_file *file, const struct node *object, const char *key);
int as_index(struct report_file *file, amount value, const char *what);
int index_at(struct report_file *file, const struct node *object, const char *key);

/* A value stands alone, or under a key of an object that has more details. */
amount value_of(struct report_file *file, const struct node *value, const char *key,
                const char *what);

enum quality quality_in(struct report_file *file, const struct node *object, enum quality usual);

/* A copy that lasts as long as the file. A text that is NULL becomes "". */
void *keep(struct report_file *file, const void *bytes, size_t size);
const char *keep_text(struct report_file *file, const char *text);
void free_kept(struct report_file *file);

/* Gives the record a reading for each of the file's events, from the members of an object. */
void read_readings(struct report_file *file, struct record *record, const struct node *events,
                   const char *value_key);

/* The parent is an index in the file's records, or NO_PARENT. */
void add_record(struct report_file *file, struct record record, long parent);

/* For qsort and bsearch. */
struct numbered {
    long number;
    const struct node *value;
};
int by_number(const void *first, const void *second);

/* papi_formats.c */
void read_papi_7(struct report_file *file, const struct node *threads);
void read_papi_6(struct report_file *file, const struct node *document);

#endif
