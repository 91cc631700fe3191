#include "layout.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void print_rule(char character)
{
    for (int i = 0; i < PAGE_WIDTH; i++)
        putchar(character);
    putchar('\n');
}

void print_banner(const char *format, ...)
{
    va_list arguments;

    print_rule('=');
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    print_rule('=');
}

void print_labelled(int width, const char *label, const char *format, ...)
{
    va_list arguments;

    printf("%-*s: ", width, label);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void print_remark(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

/* A word longer than the line stays whole, so that event names can be copied. */
static int first_line_length(const char *text, int width)
{
    int length = (int)strcspn(text, " \n");

    while (text[length] == ' ') {
        int longer = length + 1 + (int)strcspn(text + length + 1, " \n");
        if (longer > width)
            break;
        length = longer;
    }
    return length;
}

static void print_lines(const char *lead, const char *text, bool is_boxed)
{
    int indent = (int)strlen(lead);
    int width = PAGE_WIDTH - indent - (is_boxed ? (int)strlen("||") : 0);

    do {
        int length = first_line_length(text, width);
        if (is_boxed)
            printf("|%-*s%-*.*s|\n", indent, lead, width, length, text);
        else
            printf("%-*s%.*s\n", indent, lead, length, text);
        text += length;
        text += strspn(text, " \n");
        lead = "";
    } while (*text);
}

void print_wrapped(const char *lead, const char *text)
{
    print_lines(lead, text, false);
}

void print_boxed(const char *lead, const char *text)
{
    print_lines(lead, text, true);
}
