#include "ranks.h"

#include "base/compiler.h"
#include "base/launchers.h"
#include "utils/common/heap.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;

    return end != text && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

struct launched launched_as(void)
{
    const struct launcher *one = launchers, *slurm = &launchers[LENGTH_OF(launchers) - 1];

    while (one != slurm && number_in(one->rank) < 0)
        one++;
    struct launched own = {number_in(one->rank), number_in(one->size)};
    /* A batch script itself is process 0 of no step. */
    return one != slurm || own.rank > 0 || own.size > 0 ? own : (struct launched){-1, -1};
}

bool is_one_of_several(void)
{
    return launched_as().rank >= 0 && launched_as().size != 1;
}

const char *own_host(void)
{
    static struct utsname system;

    if (!*system.nodename)
        uname(&system);
    return system.nodename;
}

/* As in a script's "-o out.$RANK" or "-o out.$$". Only one rank can pass, whatever the name. */
static bool ends_in_own_number(const char *path)
{
    const char *start = path + strlen(path);

    while (start > path && !isdigit((unsigned char)start[-1]))
        start--;
    while (start > path && isdigit((unsigned char)start[-1]))
        start--;
    /* In "run1.data", the digit is more likely a part of the name. */
    const bool stands_apart = start == path || !isalpha((unsigned char)start[-1]) ||
                              (start - path >= 4 && strncasecmp(start - 4, "rank", 4) == 0);
    long number = stands_apart && isdigit((unsigned char)*start) ? strtol(start, NULL, 10) : -1;
    return number == launched_as().rank || number == getpid();
}

char *own_file_name(const char *pattern, bool is_shared)
{
    const int rank = launched_as().rank > 0 ? launched_as().rank : 0;
    bool is_own = is_shared || !is_one_of_several();
    struct stat status;
    char *path;
    size_t size;
    FILE *stream = must_have(open_memstream(&path, &size));

    for (const char *at = pattern; *at; at++) {
        char letter = *at == '%' && at[1] && strchr("rhp%", at[1]) ? *++at : '%';
        if (letter == 'r' || letter == 'p')
            fprintf(stream, "%d", letter == 'r' ? rank : (int)getpid());
        else if (letter == 'h')
            fputs(own_host(), stream);
        else
            putc(*at, stream);
        is_own |= letter == 'r';
    }
    fclose(stream);
    is_own |= strstr(pattern, "%p") || ends_in_own_number(path);
    if (is_own || strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return path;
    const char *dot = strrchr(basename(path), '.');
    const char *suffix =
        dot && dot != basename(path) && isalpha((unsigned char)dot[1]) ? dot : path + size;
    char *numbered = formatted("%.*s.%d%s", (int)(suffix - path), path, rank, suffix);
    free(path);
    return numbered;
}

void census_add(struct census *census, struct launched file)
{
    if (file.rank < 0 || file.size <= 0)
        return;
    census->is_mixed |= census->size && census->size != file.size;
    census->size = file.size;
    census->count++;
}

char *census_doubt(const struct census *census)
{
    if (census->is_mixed || census->count > census->size)
        return formatted("These files are of several jobs, and are merged as if they were one");
    return census->count < census->size
               ? formatted("The job had %d ranks, and these are the files of %d", census->size,
                           census->count)
               : NULL;
}
