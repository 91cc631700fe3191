/* One line of a file of user-defined events. docs/user-events.md has the format. */
#ifndef TALLY_EVENTS_USER_LINE_H
#define TALLY_EVENTS_USER_LINE_H

#include "events/definition.h"

enum user_kind {
    USER_NOT_DERIVED,
    USER_ADD,
    USER_SUB,
    USER_PS,
    USER_ADD_PS,
    USER_CMPD,
    USER_POSTFIX,
    USER_INFIX,
    USER_KIND_COUNT
};

enum { USER_SHORT_DESCRIPTION, USER_LONG_DESCRIPTION, USER_NOTE, USER_TEXT_COUNT };

/* The strings lie in the line's text. */
struct user_line {
    enum { LINE_EMPTY, LINE_PROSE, LINE_CPU, LINE_DEFINITION } type;
    enum user_kind kind;
    int term_count;
    const char *name, *formula;
    const char *terms[MAX_TERMS];       /* or a CPU line's PMUs */
    const char *texts[USER_TEXT_COUNT]; /* NULL where none is given */
};

/* Cuts the text up in place. After an error, the type and the name are set if they were read. */
int user_line_parse(char *text, struct user_line *line);

const char *user_kind_name(enum user_kind kind);

/* What a definition computes from its terms, whatever its kind. */
int user_line_formula(const struct user_line *line, double cycles_per_second,
                      struct formula *formula);

#endif
