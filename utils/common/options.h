/* A utility's command line, declared once for both parsing and --help. */
#ifndef TALLY_UTILS_OPTIONS_H
#define TALLY_UTILS_OPTIONS_H

#include <stdbool.h>

enum { EXIT_USAGE = 2 };

/* An option sets *flag or, if it takes an argument, *text or *list. With none it has no effect. */
struct utility_option {
    char letter; /* 0 if there is no short form */
    const char *name;
    const char *help; /* NULL hides it, as for another spelling of the option before */
    bool *flag;
    const char *argument; /* what --help calls the argument */
    const char **text;    /* the last argument given */
    char **list;          /* all of them, with newlines between; the caller frees it */
};

#define JSON_OPTION(variable)                                                                      \
    {                                                                                              \
        0, "json", "print JSON", .flag = (variable)                                                \
    }

struct utility {
    const char *purpose;
    const char *operands;                 /* as --help shows them; NULL if it takes none */
    const struct utility_option *options; /* ends with an entry that has no name; may be NULL */
    bool stops_at_operand;                /* later options are another command's */
    bool has_strict_letters;              /* -d is never short for --debug-dir */
};

/* Returns the index of the first operand. Exits after --help, or with EXIT_USAGE on a mistake. */
int parse_options(const struct utility *utility, int argc, char **argv);

/* An option's argument as a whole number, or fallback if text is NULL. Exits if it is none. */
int number_argument(const char *flag, const char *text, int lowest, int highest, int fallback);

_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
