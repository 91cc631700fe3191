#include "heap.h"

#include <err.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void out_of_memory(void)
{
    errx(EXIT_FAILURE, "out of memory");
}

void *must_have(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size));
}

void *room_for_next(void *array, size_t count, size_t item_size)
{
    bool is_full = (count & (count - 1)) == 0; /* the capacity is a power of two */

    return is_full ? must_have(reallocarray(array, count ? 2 * count : 1, item_size)) : array;
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}
