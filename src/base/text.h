/* Strings as users type them. Nothing here depends on the locale. */
#ifndef TALLY_BASE_TEXT_H
#define TALLY_BASE_TEXT_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLANKS " \t\r\n\v\f"

static inline bool text_is_blank(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static inline int text_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : (unsigned char)letter;
}

/* Copies as much as fits, and always terminates. */
void text_copy(char *to, size_t size, const char *from);
#define TEXT_COPY(array, from) text_copy(array, sizeof(array), from)

/* Appends as much as fits, and says whether all did. Far cheaper than a first snprintf. */
bool text_append(char *to, size_t size, const char *from);

/* Cuts blanks off both ends, in place, and returns the new beginning. */
char *text_trim(char *text);

/* Removes every blank, in place, and returns the text. */
char *text_drop_blanks(char *text);

/* strcasecmp, but a Turkish locale cannot change what "i" matches. */
int text_compare(const char *left, const char *right);

/* A quick test for searches: false only if the texts differ at once, whatever the letter case. */
static inline bool text_may_match(const char *left, const char *right)
{
    return ((*left ^ *right) & ~('a' ^ 'A')) == 0;
}

static inline bool text_equal(const char *left, const char *right)
{
    return text_compare(left, right) == 0;
}

/* strcmp, or text_compare, as if neither text had blanks. */
int text_compare_unspaced(const char *left, const char *right, bool ignores_case);

/* What follows the prefix, in any letter case, or NULL if the text begins otherwise. */
const char *text_after(const char *text, const char *prefix);

void text_change_case(char *text, bool to_upper);

/* Whether it is perf's form of a raw event code, as in r01c7. */
bool text_is_raw_code(const char *text, uint64_t *code);

/* Takes the decimal digits off the text's beginning. Unlike strtoull, it is safe in signal
 * handlers. */
uint64_t text_to_count(const char **text);

/* The same, or hexadecimal digits after 0x. A first strtoull would cost two page faults. */
uint64_t text_to_number(const char **text);

/* The "C" locale, for numbers with a decimal point. */
locale_t text_plain_locale(void);
double text_to_double(const char *text, const char **end);

#define EVENT_SEPARATORS ",;\"'" BLANKS

/*
 * Cuts the next name out of a list of events, in place, or returns NULL. Commas, semicolons and
 * line ends separate the names, except between the slashes of pmu/a,b/. Blanks and quotes go.
 * A file's path may stand among them, and keeps its inner blanks.
 */
char *text_next_event(char **list);

/* Whether a name of such a list is the path of a file, as ./my.txt is. */
bool text_is_path(const char *name, size_t length);

/* The trimmed value of an environment variable, in buffer; NULL if it is unset or blank. */
const char *environment_text(const char *name, char *buffer, size_t size);

/* False for 0, no, off and false, true for anything else, and the fallback if unset. */
bool environment_flag(const char *name, bool fallback);

#endif
