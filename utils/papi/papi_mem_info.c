/* Lists the caches that one core sees. */
#include "build_config.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <stdio.h>

static bool as_json;

static const struct utility_option options[] = {JSON_OPTION(&as_json), {0}};

static const struct utility utility = {.purpose = "Lists the caches that the first core sees.",
                                       .options = options};

struct cache {
    int level;
    const char *kind;
    const PAPI_mh_cache_info_t *info;
};

enum { MAX_CACHES = PAPI_MAX_MEM_HIERARCHY_LEVELS * PAPI_MH_MAX_LEVELS };

static int find_caches(const PAPI_mh_info_t *hierarchy, struct cache caches[MAX_CACHES])
{
    int count = 0;

    for (int level = 0; level < hierarchy->levels; level++)
        for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
            const PAPI_mh_cache_info_t *info = &hierarchy->level[level].cache[i];
            int type = PAPI_MH_CACHE_TYPE(info->type);
            const char *kind = type == PAPI_MH_TYPE_DATA   ? "Data"
                               : type == PAPI_MH_TYPE_INST ? "Instruction"
                                                           : "Unified";
            if (type != PAPI_MH_TYPE_EMPTY)
                caches[count++] = (struct cache){level + 1, kind, info};
        }
    return count;
}

static void print_cache(const struct cache *cache)
{
    const PAPI_mh_cache_info_t *info = cache->info;

    printf("\nL%d %s Cache:\n", cache->level, cache->kind);
    printf("  Total size:        %6d KB\n", info->size / 1024);
    printf("  Line size:         %6d B\n", info->line_size);
    printf("  Number of Lines:   %6d\n", info->num_lines);
    if (info->associativity == 0)
        puts("  Associativity:    Unknown");
    else if (info->associativity == info->num_lines)
        puts("  Associativity:       Full");
    else
        printf("  Associativity:     %6d\n", info->associativity);
}

static void print_caches(const struct cache *caches, int count)
{
    puts("The memory hierarchy, as the first core sees it.");
    print_rule('-');
    puts("TLB Information.\n  None: Tally takes the hierarchy from hwloc, which has no TLBs.\n");
    puts("Cache Information.");
    if (count == 0)
        puts(BUILT_WITH_HWLOC ? "  None: the system describes no cache."
                              : "  None: " LACKS_HWLOC ".");
    for (int i = 0; i < count; i++)
        print_cache(&caches[i]);
}

static json_t *caches_json(const struct cache *caches, int count)
{
    json_t *list = json_array();

    for (const struct cache *cache = caches; cache < caches + count; cache++) {
        int ways = cache->info->associativity;
        json_push(list, JSON_MEMBERS({"level", json_integer(cache->level)},
                                     {"type", json_text(cache->kind)},
                                     {"bytes", json_integer(cache->info->size)},
                                     {"line_bytes", json_integer(cache->info->line_size)},
                                     {"lines", json_integer(cache->info->num_lines)},
                                     {"associativity", ways ? json_integer(ways) : json_null()}));
    }
    return list;
}

int main(int argc, char **argv)
{
    struct cache caches[MAX_CACHES];

    parse_options(&utility, argc, argv);
    start_library();
    int count = find_caches(&require_hardware()->mem_hierarchy, caches);
    if (as_json)
        print_machine_json("caches", caches_json(caches, count));
    else
        print_caches(caches, count);
    return finish_program();
}
