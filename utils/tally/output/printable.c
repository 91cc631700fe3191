#include "printable.h"

#include "utils/common/heap.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define ELLIPSIS "..."

struct glyph {
    char text[16];
    int width;
    size_t source_length;
};

/* These are printable to the C library, but turn the rest of the line around. */
static bool changes_direction(wchar_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static struct glyph first_glyph(const char *text)
{
    if (*text >= ' ' && *text <= '~')
        return (struct glyph){{*text}, 1, 1};
    wchar_t character = 0;
    size_t length = mbrtowc(&character, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){0});
    bool is_valid = length <= MB_LEN_MAX;
    struct glyph glyph = {.source_length = is_valid ? length : 1, .width = wcwidth(character)};

    if (is_valid && glyph.width >= 0 && !changes_direction(character))
        memcpy(glyph.text, text, length);
    else if (glyph.source_length == 1)
        glyph.width = snprintf(glyph.text, sizeof glyph.text, "\\x%02x", (unsigned char)*text);
    else
        glyph.width = snprintf(glyph.text, sizeof glyph.text, "\\u%04x", (unsigned)character);
    return glyph;
}

static long full_width(const char *text)
{
    long width = 0;

    for (struct glyph glyph; *text; text += glyph.source_length) {
        glyph = first_glyph(text);
        width += glyph.width;
    }
    return width;
}

char *printable_within(const char *text, int max_width, int *width)
{
    char *result = allocate(strlen(text) + 1, sizeof "\\xff"), *end = result;
    long total = full_width(text), position = 0, kept = max_width - (long)strlen(ELLIPSIS);
    long cut_from = total > max_width ? kept - kept / 3 : total, cut_to = total - kept / 3;
    bool has_cut = false;

    for (struct glyph glyph; *text; text += glyph.source_length) {
        glyph = first_glyph(text);
        if (position + glyph.width <= cut_from || (has_cut && position >= cut_to)) {
            end = stpcpy(end, glyph.text);
        } else if (!has_cut) {
            end = stpcpy(end, ELLIPSIS);
            has_cut = true;
        }
        position += glyph.width;
    }
    *width = (int)full_width(result);
    return result;
}

char *printable(const char *text)
{
    return printable_within(text, INT_MAX, &(int){0});
}

int print_printable(FILE *stream, const char *text)
{
    int width;
    char *safe = printable_within(text, INT_MAX, &width);

    fputs(safe, stream);
    free(safe);
    return width;
}
