#include "symbols.h"

#include "build_config.h"
#include "utils/common/heap.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include DEMANGLE_HEADER

/* A name can double with each few bytes of its symbol. */
static struct {
    char text[16 * LONGEST_NAME];
    size_t length;
    jmp_buf when_full;
} output;

/* This kind of demangler allocates nothing, so it can be left by a jump. */
static void append(const char *piece, size_t length, void *unused)
{
    (void)unused;
    if (length >= sizeof output.text - output.length)
        longjmp(output.when_full, 1);
    memcpy(output.text + output.length, piece, length);
    output.length += length;
}

static size_t demangle_start(const char *symbol, int options)
{
    output.length = 0;
    if (!setjmp(output.when_full))
        cplus_demangle_v3_callback(symbol, options, append, NULL);
    return output.length;
}

char *demangled(const char *symbol, bool *is_short)
{
    *is_short = demangle_start(symbol, DMGL_PARAMS | DMGL_ANSI) > LONGEST_NAME;
    if (!*is_short)
        return cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
    return formatted("%.*s", (int)demangle_start(symbol, DMGL_ANSI), output.text);
}
