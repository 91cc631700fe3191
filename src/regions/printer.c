#include "regions/printer.h"

#include "base/text.h"
#include "base/utf8.h"
#include "base/value.h"
#include "platform/own_reads.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int printer_flush(struct printer *printer)
{
    for (size_t done = 0; done < printer->used && !printer->error;) {
        long length = own_write(printer->fd, printer->buffer + done, printer->used - done);
        done += length > 0 ? (size_t)length : 0;
        printer->error = length > 0 || length == -EINTR ? 0 : length ? (int)-length : EIO;
    }
    printer->used = 0;
    return printer->error;
}

/* For a few bytes. */
static void put(struct printer *printer, const char *bytes, size_t size)
{
    if (size > sizeof printer->buffer - printer->used)
        printer_flush(printer);
    memcpy(printer->buffer + printer->used, bytes, size);
    printer->used += size;
}

void print(struct printer *printer, const char *text)
{
    put(printer, text, strlen(text));
}

void print_string(struct printer *printer, const char *text)
{
    char escape[8];

    print(printer, "\"");
    for (size_t length; *text; text += length ? length : 1) {
        length = utf8_character_length(text);
        if (*text == '"' || *text == '\\')
            print(printer, "\\");
        if ((unsigned char)*text < ' ')
            put(printer, escape,
                (size_t)snprintf(escape, sizeof escape, "\\u%04x", (unsigned)*text));
        else
            put(printer, length ? text : REPLACEMENT_CHARACTER,
                length ? length : strlen(REPLACEMENT_CHARACTER));
    }
    print(printer, "\"");
}

/* A double is a decimal number, with a point in any locale. PAPI writes its bits as an integer. */
void print_value(struct printer *printer, unsigned kind, long long value)
{
    char text[40], *end = text + sizeof text, *start = end;

    if (kind & TALLY_VALUE_IS_REAL) {
        locale_t programs = uselocale(text_plain_locale());
        put(printer, text, (size_t)snprintf(text, sizeof text, "%.17g", real_from_bits(value)));
        uselocale(programs);
        return;
    }
    unsigned long long rest = value < 0 ? 0 - (unsigned long long)value : (unsigned long long)value;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--start = '-';
    put(printer, start, (size_t)(end - start));
}

void print_text(struct printer *printer, const char *lead, const char *text)
{
    print(printer, lead);
    print_string(printer, text);
}

void print_kind(struct printer *printer, const char *lead, unsigned kind, long long value)
{
    print(printer, lead);
    print(printer, "\"");
    print_value(printer, kind, value);
    print(printer, "\"");
}

void print_number(struct printer *printer, const char *lead, long long number)
{
    print_kind(printer, lead, 0, number);
}
