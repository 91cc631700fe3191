/*
 * Fortran's strings: padded with blanks, with their lengths after the last argument. Old compilers
 * pass a length as an int and new ones as a size_t, so only its low 32 bits are used.
 */
#ifndef TALLY_BINDINGS_FORTRAN_PADDED_H
#define TALLY_BINDINGS_FORTRAN_PADDED_H

#include "base/compiler.h"

#include <papi.h>
#include <stdint.h>
#include <string.h>

/* Longer than any event name, so that a name that was cut to fit is still refused as too long. */
struct trimmed {
    char text[PAPI_HUGE_STR_LEN + 1];
};

/* The length up to the first NUL, if there is one, without trailing blanks. */
ALWAYS_INLINE size_t padded_length(const char *padded, size_t hidden_length)
{
    static const char blanks[8] = {' ', ' ', ' ', ' ', ' ', ' ', ' ', ' '};
    size_t length = strnlen(padded, (uint32_t)hidden_length);

    while (length >= sizeof blanks &&
           !memcmp(padded + length - sizeof blanks, blanks, sizeof blanks))
        length -= sizeof blanks;
    while (length && padded[length - 1] == ' ')
        length--;
    return length;
}

/* Returns the C form of a string, which lives in the buffer. */
const char *padded_trim(struct trimmed *buffer, const char *padded, size_t hidden_length);

/* Assigns as Fortran does: the text is cut, or padded with blanks. */
void padded_assign(char *padded, size_t hidden_length, const char *text);

#endif
