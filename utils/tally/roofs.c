#include "roofs.h"

#include "utils/common/heap.h"

#include <ctype.h>
#include <stdlib.h>

char *roofs_path(const char *cpu_model)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *name = formatted("%.200s", *cpu_model ? cpu_model : "unknown");
    char *end = name;

    /* hwloc and /proc/cpuinfo pad the name differently. */
    for (const char *at = name; *at; at++)
        if (isascii(*at) && isalnum(*at))
            *end++ = *at;
    *end = '\0';
    char *path = cache && *cache ? formatted("%s/tally/roofs/%s.json", cache, name)
                 : home && *home ? formatted("%s/.cache/tally/roofs/%s.json", home, name)
                                 : NULL;
    free(name);
    return path;
}
