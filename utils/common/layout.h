/* The shapes of the text output. */
#ifndef TALLY_UTILS_LAYOUT_H
#define TALLY_UTILS_LAYOUT_H

enum { PAGE_WIDTH = 80 };

/* The ending of a noun after this number. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

void print_rule(char character);

/* A title between two double rules. */
void print_banner(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A label in a column of that width, a colon and a value. */
void print_labelled(int width, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Breaks text at blanks. The first line starts with lead, the others with as many blanks. */
void print_wrapped(const char *lead, const char *text);

/* The same between two bars, the second in the page's last column. */
void print_boxed(const char *lead, const char *text);

/* A line that PAPI's program lacks. It goes to stderr, in its place among the others. */
__attribute__((format(printf, 1, 2))) void print_remark(const char *format, ...);

#endif
