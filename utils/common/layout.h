/* The shapes of the text output. */
#ifndef TALLY_UTILS_LAYOUT_H
#define TALLY_UTILS_LAYOUT_H

enum { PAGE_WIDTH = 80 };

void print_rule(char character);

/* A title between two double rules. */
void print_banner(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Breaks text at blanks. The first line starts with lead, the others with as many blanks. */
void print_wrapped(const char *lead, const char *text);

/* The same between two bars, the second in the page's last column. */
void print_boxed(const char *lead, const char *text);

#endif
