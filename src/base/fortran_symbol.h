/* gfortran's symbols, for the tools that name functions. */
#ifndef TALLY_BASE_FORTRAN_SYMBOL_H
#define TALLY_BASE_FORTRAN_SYMBOL_H

#include <string.h>

/* Turns __MODULE_MOD_PROCEDURE into MODULE::PROCEDURE, in place, and leaves other names alone. */
static inline char *fortran_demangle(char *symbol)
{
    const char *mark = strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, "_MOD_") : NULL;

    if (!mark)
        return symbol;
    const size_t length = (size_t)(mark - symbol) - 2;
    const char *procedure = mark + strlen("_MOD_");
    memmove(symbol, symbol + 2, length);
    symbol[length] = symbol[length + 1] = ':';
    memmove(symbol + length + 2, procedure, strlen(procedure) + 1);
    return symbol;
}

#endif
