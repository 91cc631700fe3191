/* Stands in for ../demangle.c in a build without libiberty. */
#include "utils/tally/profile/symbols.h"

#include <stddef.h>

char *demangled(const char *symbol, bool *is_short)
{
    (void)symbol;
    *is_short = false;
    return NULL;
}
