/* A symbol as people would write it. */
#include "elf_image.h"

#include "base/fortran_symbol.h"
#include "utils/common/heap.h"

#include <stdlib.h>
#include <string.h>

/* Drops the templates' arguments. A hash of the symbol keeps the instances apart. */
static char *shortened(const char *name, const char *symbol)
{
    char kept[LONGEST_NAME / 5], *end = kept;
    uint32_t hash = 0x811c9dc5;
    long depth = 0;

    for (; *name && end < kept + sizeof kept - sizeof "<...>"; name++) {
        bool is_operator =
            !depth && end - kept >= 8 && (memcmp(end - 8, "operator", 8) == 0 || end[-1] == '<');
        if (*name == '<' && !is_operator && depth++ == 0)
            end = stpcpy(end, "<...>");
        else if (!depth)
            *end++ = *name;
        else
            depth -= *name == '>';
    }
    while (*symbol)
        hash = (hash ^ (unsigned char)*symbol++) * 0x1000193;
    return formatted("%.*s%s #%06x", (int)(end - kept), kept, *name ? "..." : "", hash >> 8);
}

char *readable_name(const char *symbol)
{
    char *unversioned = must_have(strndup(symbol, strcspn(symbol, "@")));
    bool is_short;
    char *name = demangled(unversioned, &is_short);

    name = name ? name : fortran_demangle(formatted("%s", unversioned));
    if (is_short || strlen(name) > LONGEST_NAME) {
        char *whole = name;
        name = shortened(whole, unversioned);
        free(whole);
    }
    free(unversioned);
    return name;
}
