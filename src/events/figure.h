/* A derived figure's formula, over event names and the elapsed time. */
#ifndef TALLY_EVENTS_FIGURE_H
#define TALLY_EVENTS_FIGURE_H

#include "base/formula.h"

#include <papi.h>

/* The operand that stands for the elapsed time in nanoseconds. */
#define TIME_OPERAND "time"

enum { MAX_FIGURE_OPERANDS = 32 };

struct figure_formula {
    struct formula formula;
    int operand_count;
    char operands[MAX_FIGURE_OPERANDS][PAPI_MAX_STR_LEN];
};

/* The figure is above / below. Over several ranks or runs, sum each of the two. */
struct quotient {
    double above, below;
};

/* Returns a PAPI code, with a noted cause. */
int figure_parse(const char *text, struct figure_formula *parsed);

/* Takes a value for each operand, in the event's unit. False if it would divide by zero. */
bool figure_evaluate(const struct formula *formula, const double *values, struct quotient *result);

/* Splits PAPI_event_info_t.units of the form "6.1e-5 MiB". False if it holds no scale. */
bool units_split(const char *units, double *scale, const char **unit);

#endif
