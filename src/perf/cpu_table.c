#include "perf/cpu_table.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/text.h"
#include "platform/cpu_identity.h"

#include <papi.h>
#include <string.h>

enum { MAX_INCLUDE_DEPTH = 8, BY_MODEL = 3 };

static const char *const kinds[] = {[CPU_OTHER] = "other",
                                    [CPU_INTEL] = "intel",
                                    [CPU_AMD] = "amd",
                                    [CPU_ARM] = "arm",
                                    [CPU_POWER] = "power"};

static const struct data_file no_table = {NULL, "", "", 0};

/* The library's lock guards these. Each choice is NULL until it is made. */
static struct {
    const struct data_file *sites_cpus, *sites_vendor;
    const struct data_file *own, *own_vendor;
} tables;

void cpu_tables_prefer(const struct data_file *cpus, const struct data_file *vendor)
{
    tables.sites_cpus = cpus;
    tables.sites_vendor = vendor;
    tables.own = tables.own_vendor = NULL;
}

/* What follows the keyword and its blank, if the line begins with them, or NULL. */
static const char *after_keyword(const char *line, const char *keyword)
{
    const char *rest = text_may_match(line, keyword) ? text_after(line, keyword) : NULL;

    return rest && *rest == ' ' ? rest + 1 : NULL;
}

const char *cpu_table_next_in_head(const char *head, const char *keyword)
{
    const char *rest = NULL;

    while (!rest && (head = strchr(head, '\n')))
        rest = after_keyword(++head, keyword);
    return rest;
}

static void copy_line(char line[TABLE_LINE_SIZE], const char *text)
{
    size_t size = (size_t)(strchrnul(text, '\n') - text) + 1;

    text_copy(line, size < TABLE_LINE_SIZE ? size : TABLE_LINE_SIZE, text);
}

int cpu_closeness(const char *text)
{
    const struct cpu_identity *cpu = cpu_identity();

    if (!(text = text_after(text, kinds[cpu->kind])))
        return 0;
    if (*text != ' ')
        return !*text || *text == '\n';
    text++;
    if (text_to_number(&text) != (uint64_t)cpu->family)
        return 0;
    if (*text != ' ')
        return 2;
    while (*text++ == ' ') {
        uint64_t first = text_to_number(&text), last = first;
        if (*text == '-') {
            text++;
            last = text_to_number(&text);
        }
        if ((uint64_t)cpu->model >= first && (uint64_t)cpu->model <= last)
            return BY_MODEL;
    }
    return 0;
}

int cpu_line_check(const char *text)
{
    const char *rest = NULL;

    for (int i = 0; i < LENGTH_OF(kinds) && !rest; i++)
        rest = text_after(text, kinds[i]);
    while (rest && (*rest == ' ' || *rest == '-') && rest[1] >= '0' && rest[1] <= '9') {
        rest++;
        text_to_number(&rest);
    }
    if (rest && !*rest)
        return PAPI_OK;
    return FAILF(
        PAPI_EINVAL,
        "\"%.60s\" is not intel, amd, arm or power, then a family, then models such as 0x8f "
        "or 0x10-0x1f",
        text);
}

/* A head may narrow its models by "steppings FIRST LAST". */
static bool has_stepping(const char *head)
{
    const char *range = cpu_table_next_in_head(head, "steppings");
    uint64_t stepping = (uint64_t)cpu_identity()->stepping;

    if (!range)
        return true;
    uint64_t first = text_to_number(&range);
    range++;
    return stepping >= first && stepping <= text_to_number(&range);
}

static int closeness_of(const struct data_file *file)
{
    int best = 0;

    for (const char *at = file->head;
         best < BY_MODEL && (at = cpu_table_next_in_head(at, "cpu"));) {
        int fit = cpu_closeness(at);
        best = fit > best ? fit : best;
    }
    return best && has_stepping(file->head) ? best : 0;
}

/* The one whose head fits this CPU best. */
static const struct data_file *choose(const struct data_file *sites, const struct data_file *built)
{
    const struct data_file *best = &no_table, *const both[] = {sites, built};
    int best_closeness = 0;

    for (int i = 0; i < LENGTH_OF(both); i++)
        for (const struct data_file *file = both[i];
             file && file->name && best_closeness < BY_MODEL; file++) {
            int fit = closeness_of(file);
            best = fit > best_closeness ? file : best;
            best_closeness = fit > best_closeness ? fit : best_closeness;
        }
    return best;
}

static const struct data_file *own_table(void)
{
    if (!tables.own && cpu_identity_find() == PAPI_OK)
        tables.own = choose(tables.sites_cpus, cpus_files);
    return tables.own;
}

/* The name ends at a blank or a line end. */
static const struct data_file *find_named(const struct data_file *files, const char *name,
                                          const struct data_file *except)
{
    for (const char *rest; files && files->name; files++)
        if (files != except && text_may_match(name, files->name) &&
            (rest = text_after(name, files->name)) && strchr(" \n", *rest))
            return files;
    return NULL;
}

/* A site's table may include the built-in one of its own name. The limit ends a circle. */
static const struct data_file *included_table(const struct data_file *table, int *depth)
{
    const char *name =
        ++*depth < MAX_INCLUDE_DEPTH ? cpu_table_next_in_head(table->head, "include") : NULL;
    const struct data_file *sites = name ? find_named(tables.sites_cpus, name, table) : NULL;

    return sites || !name ? sites : find_named(cpus_files, name, table);
}

/* The first of "list x86/skylakex x86/cascadelakex", in the table or one that it includes. */
static const struct data_file *named_list(void)
{
    int depth = 0;

    for (const struct data_file *table = own_table(); table;
         table = included_table(table, &depth)) {
        const char *path = cpu_table_next_in_head(table->head, "list");
        if (!path)
            continue;
        const char *name = path;
        for (; *path > ' '; path++)
            name = *path == '/' ? path + 1 : name;
        const struct data_file *list = find_named(tables.sites_vendor, name, NULL);
        return list ? list : find_named(vendor_files, name, NULL);
    }
    return NULL;
}

const struct data_file *cpu_table_of_vendor(void)
{
    if (!tables.own_vendor && cpu_identity_find() == PAPI_OK) {
        const struct data_file *named = named_list();
        /* That mostly spares a look at every list's head. */
        const struct data_file *list =
            named && !tables.sites_vendor && closeness_of(named) == BY_MODEL
                ? named
                : choose(tables.sites_vendor, vendor_files);
        /* Only a site's table can be for a CPU that no list names. It vouches for the codes. */
        tables.own_vendor = list == &no_table && named ? named : list;
    }
    return tables.own_vendor ? tables.own_vendor : &no_table;
}

/* The key in the table's line "keyword key rest", or NULL. */
static const char *find_key(const char *table, const char *keyword, const char *key)
{
    size_t start = strlen(keyword) + 1, length = strlen(key);

    for (const char *line = table, *end; (end = strchr(line, '\n')); line = end + 1)
        /* Few lines have their second blank in the right place, so that is looked at first. */
        if ((size_t)(end - line) >= start + length && line[start + length] <= ' ' &&
            line[start - 1] == ' ' && text_after(line + start, key) && text_after(line, keyword))
            return line + start;
    return NULL;
}

static char *find_line(const char *keyword, const char *key, bool is_sites_only,
                       char line[TABLE_LINE_SIZE])
{
    int depth = 0;

    for (const struct data_file *table = own_table(); table;
         table = included_table(table, &depth)) {
        if (is_sites_only && find_named(tables.sites_cpus, table->name, NULL) != table)
            break;
        const char *at = find_key(table->text, keyword, key);
        if (at) {
            copy_line(line, at);
            char *rest = line + strnlen(line, strlen(key));
            return rest + (*rest == ' ');
        }
    }
    return NULL;
}

char *cpu_table_find(const char *keyword, const char *key, char line[TABLE_LINE_SIZE])
{
    return find_line(keyword, key, false, line);
}

char *cpu_table_find_sites(const char *keyword, const char *key, char line[TABLE_LINE_SIZE])
{
    return tables.sites_cpus && own_table() && own_table()->name
               ? find_line(keyword, key, true, line)
               : NULL;
}

void cpu_table_list(const char *keyword, void (*visit)(const char *key, void *context),
                    void *context)
{
    char key[TABLE_LINE_SIZE];
    int depth = 0;

    for (const struct data_file *table = own_table(); table; table = included_table(table, &depth))
        for (const char *line = table->text, *rest; (line = strchr(line, '\n'));)
            if ((rest = after_keyword(++line, keyword))) {
                copy_line(key, rest);
                *strchrnul(key, ' ') = '\0';
                visit(key, context);
            }
}
