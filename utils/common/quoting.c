#include "quoting.h"

#include "heap.h"
#include "utils/common/json_text.h"

#include <stdbool.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* A spreadsheet may split at semicolons instead, so text after one is guarded too. */
static bool starts_formula(const char *text, const char *at)
{
    if (at != text && at[-1] != ';')
        return false;
    at += strspn(at, " \"");
    return *at && strchr("=+-@\t\r", *at);
}

void print_csv_quoted(FILE *stream, const char *text)
{
    json_t *valid_utf8 = must_have(json_text(text));

    text = json_string_value(valid_utf8);
    putc('"', stream);
    for (const char *at = text; *at; at++) {
        if (starts_formula(text, at))
            putc('\'', stream);
        if (*at == '"')
            putc('"', stream);
        putc(*at, stream);
    }
    putc('"', stream);
    json_decref(valid_utf8);
}

void print_csv_word(FILE *stream, const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at & 0x80 || strchr(",\"\r\n", *at) || starts_formula(text, at)) {
            print_csv_quoted(stream, text);
            return;
        }
    fputs(text, stream);
}

/* Returns how many bytes of the text it used. */
static size_t print_xml_character(const char *text)
{
    /* U+FFFE and U+FFFF are valid in UTF-8, but not in XML. */
    if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0) {
        fputs(REPLACEMENT_CHARACTER, stdout);
        return 3;
    }
    static const char marks[] = "&<>\"'\t\n\r";
    static const char *const entities[] = {"amp", "lt", "gt", "quot", "apos", "#9", "#10", "#13"};
    const char *mark = strchr(marks, *text);
    if (mark)
        printf("&%s;", entities[mark - marks]);
    else if ((unsigned char)*text < ' ')
        fputs(REPLACEMENT_CHARACTER, stdout);
    else
        putchar(*text);
    return 1;
}

void print_xml_attribute(const char *name, const char *text)
{
    json_t *valid_utf8 = must_have(json_text(text));

    printf(" %s=\"", name);
    for (const char *at = json_string_value(valid_utf8); *at;)
        at += print_xml_character(at);
    putchar('"');
    json_decref(valid_utf8);
}
