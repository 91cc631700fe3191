#ifndef TALLY_BASE_UTF8_H
#define TALLY_BASE_UTF8_H

#include <stddef.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The length of the character that begins the text, or 0 if it is not UTF-8 by RFC 3629. The C
 * library's decoder would depend on the program's locale. */
static inline size_t utf8_character_length(const char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned first = (unsigned char)*text;
    size_t length = first < 0x80 ? 1 : first < 0xc0 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    unsigned code = first & 0xffU >> length;

    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0
                                                                                        : length;
}

#endif
