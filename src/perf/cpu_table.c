#include "perf/cpu_table.h"

#include "base/compiler.h"
#include "base/text.h"
#include "platform/cpu_identity.h"
#include "platform/shortage.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INCLUDE_DEPTH = 8 };

/* What follows the keyword in the next line that begins with it, or NULL. */
static const char *next_line(const char *text, const char *keyword)
{
    size_t length = strlen(keyword);

    while ((text = strchr(text, '\n')))
        if (*++text == *keyword && strncmp(text, keyword, length) == 0 && text[length] == ' ')
            return text + length + strspn(text + length, " ");
    return NULL;
}

static void copy_line(char line[TABLE_LINE_SIZE], const char *text, const char *ends)
{
    size_t size = strcspn(text, ends) + 1;

    text_copy(line, size < TABLE_LINE_SIZE ? size : TABLE_LINE_SIZE, text);
}

/* How closely "KIND [FAMILY [MODEL | FIRST-LAST]...]" fits: 0 for not at all. */
static int closeness(const char *text, const struct cpu_identity *cpu)
{
    static const char *const kinds[] = {[CPU_OTHER] = "other",
                                        [CPU_INTEL] = "intel",
                                        [CPU_AMD] = "amd",
                                        [CPU_ARM] = "arm",
                                        [CPU_POWER] = "power"};
    char *end;

    if (!(text = text_after(text, kinds[cpu->kind])))
        return 0;
    if (*text == '\n')
        return 1;
    if (strtol(text, &end, 0) != cpu->family)
        return 0;
    if (*end == '\n')
        return 2;
    while (*end == ' ') {
        text = end;
        long first = strtol(text, &end, 0), last = *end == '-' ? strtol(end + 1, &end, 0) : first;
        if (end == text)
            break;
        if (cpu->model >= first && cpu->model <= last)
            return 3;
    }
    return 0;
}

static const char *choose_table(const struct cpu_identity *cpu)
{
    const char *best = "";
    int best_closeness = 0;

    for (const struct data_file *file = cpus_files; file->name; file++)
        /* They stand together at the top, which spares a search of the rest. */
        for (const char *at = strstr(file->text, "\ncpu "); at && text_after(at, "\ncpu ");
             at = strchr(at + 1, '\n')) {
            int fit = closeness(at + strlen("\ncpu "), cpu);
            best = fit > best_closeness ? file->text : best;
            best_closeness = fit > best_closeness ? fit : best_closeness;
        }
    return best;
}

static const char *own_table(void)
{
    static _Atomic(const char *) table;

    if (table)
        return table;
    unsigned shortages = shortage_count();
    const char *chosen = choose_table(cpu_identity());
    if (shortage_count() == shortages)
        table = chosen;
    return chosen;
}

/* The limit ends a circle of includes. */
static const char *included_table(const char *table, int *depth)
{
    const char *name = ++*depth < MAX_INCLUDE_DEPTH ? next_line(table, "include") : NULL, *rest;

    for (const struct data_file *file = cpus_files; name && file->name; file++)
        if ((rest = text_after(name, file->name)) && *rest == '\n')
            return file->text;
    return NULL;
}

char *cpu_table_find(const char *keyword, const char *key, char line[TABLE_LINE_SIZE])
{
    int depth = 0;

    for (const char *table = own_table(), *rest; table; table = included_table(table, &depth))
        for (const char *at = table; (at = next_line(at, keyword));)
            if ((rest = text_after(at, key)) && *rest == ' ') {
                copy_line(line, at, "\n");
                return line + strnlen(line, (size_t)(rest - at) + strspn(rest, " "));
            }
    return NULL;
}

void cpu_table_list(const char *keyword, void (*visit)(const char *key, void *context),
                    void *context)
{
    char key[TABLE_LINE_SIZE];
    int depth = 0;

    for (const char *table = own_table(); table; table = included_table(table, &depth))
        for (const char *at = table; (at = next_line(at, keyword));) {
            copy_line(key, at, " \n");
            visit(key, context);
        }
}
