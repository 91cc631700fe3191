#include "options.h"

#include "heap.h"
#include "program.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_KEY = 256, HELP_COLUMN = 24 };

static const struct utility_option help_option = {'h', "help", .help = "show this text"};

static size_t count_options(const struct utility *utility)
{
    size_t count = 0;

    while (utility->options && utility->options[count].name)
        count++;
    return count;
}

/* --help follows the utility's own options. */
static const struct utility_option *option_at(const struct utility *utility, size_t index)
{
    return index < count_options(utility) ? &utility->options[index] : &help_option;
}

static _Noreturn void print_help(const struct utility *utility)
{
    printf("Usage: %s [OPTION...]", program_invocation_short_name);
    if (utility->operands)
        printf(" %s", utility->operands);
    printf("\n%s\n\n", utility->purpose);
    for (size_t i = 0; i <= count_options(utility); i++) {
        const struct utility_option *option = option_at(utility, i);
        if (!option->help)
            continue;
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->argument ? option->argument : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
    }
    exit(finish_program());
}

static _Noreturn void point_to_help(void)
{
    fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
    exit(EXIT_USAGE);
}

void usage_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    point_to_help();
}

int number_argument(const char *flag, const char *text, int lowest, int highest, int fallback)
{
    char *end;

    if (!text)
        return fallback;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < lowest || number > highest)
        usage_error("%s takes a whole number from %d to %d, not '%s'", flag, lowest, highest, text);
    return (int)number;
}

static void apply_option(const struct utility *utility, const struct option *table, int key)
{
    size_t index = 0;

    while (table[index].name && table[index].val != key)
        index++;
    if (!table[index].name)
        point_to_help(); /* getopt has said what is wrong */
    const struct utility_option *option = option_at(utility, index);
    if (option == &help_option)
        print_help(utility);
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = optarg;
    if (option->list) {
        char *earlier = *option->list;
        *option->list = earlier ? formatted("%s\n%s", earlier, optarg) : formatted("%s", optarg);
        free(earlier);
    }
}

int parse_options(const struct utility *utility, int argc, char **argv)
{
    size_t count = count_options(utility) + 1;
    /* On the stack, since --help and a usage error exit from within. */
    struct option table[count + 1];
    char letters[2 * count + 2], *end = stpcpy(letters, utility->stops_at_operand ? "+" : "");

    memset(table, 0, sizeof table);
    for (size_t i = 0; i < count; i++) {
        const struct utility_option *option = option_at(utility, i);
        table[i].name = option->name;
        table[i].has_arg = option->argument ? required_argument : no_argument;
        table[i].val = option->letter ? option->letter : FIRST_LONG_KEY + (int)i;
        if (option->letter)
            *end++ = option->letter;
        if (option->letter && option->argument)
            *end++ = ':';
    }
    *end = '\0';
    argv[0] = program_invocation_short_name; /* getopt's messages start with it */
    optind = 0;                              /* and it starts afresh */
    for (int key; (key = (utility->has_strict_letters ? getopt_long : getopt_long_only)(
                       argc, argv, letters, table, NULL)) != -1;)
        apply_option(utility, table, key);
    if (optind < argc && !utility->operands)
        usage_error("unexpected argument '%s'", argv[optind]);
    return optind;
}
