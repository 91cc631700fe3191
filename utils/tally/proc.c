#include "proc.h"

#include "utils/common/heap.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool id_list_has(const struct id_list *list, int id)
{
    for (size_t i = 0; id <= list->highest && i < list->count; i++)
        if (list->each[i] == id)
            return true;
    return false;
}

static void id_list_add(struct id_list *list, int id)
{
    if (id_list_has(list, id))
        return;
    list->each = room_for_next(list->each, list->count, sizeof *list->each);
    list->each[list->count++] = id;
    list->highest = id > list->highest ? id : list->highest;
}

bool id_list_parse(struct id_list *list, const char *text, int lowest, int highest)
{
    for (char *end; isdigit((unsigned char)*text); text = end + 1) {
        long long first = strtoll(text, &end, 10), last = first;

        if (*end == '-' && isdigit((unsigned char)end[1]))
            last = strtoll(end + 1, &end, 10);
        if (first < lowest || last < first || last > highest)
            return false;
        for (long long id = first; id <= last; id++)
            id_list_add(list, (int)id);
        if (*end != ',' && *end != '\n')
            return !*end;
    }
    return false;
}

/* Frees the path. */
static char *read_text(char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    ssize_t length = file ? getdelim(&text, &(size_t){0}, '\0', file) : -1;

    free(path);
    if (file)
        fclose(file);
    if (length <= 0) {
        free(text);
        return NULL;
    }
    if (text[length - 1] == '\n')
        text[length - 1] = '\0';
    return text;
}

char *machine_path(const char *path)
{
    const char *root = secure_getenv("TALLY_FS_ROOT");

    return formatted("%s%s", root ? root : "", path);
}

char *machine_file(const char *path)
{
    return read_text(machine_path(path));
}

char *task_file(pid_t tid, const char *name)
{
    return read_text(formatted("/proc/%d/%s", (int)tid, name));
}

const char *status_field(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, key, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
    }
    return NULL;
}

struct id_list machine_cpu_list(const char *path)
{
    struct id_list cpus = {0};
    char *text = machine_file(path);

    if (!text || !id_list_parse(&cpus, text, 0, HIGHEST_CPU))
        cpus.count = 0;
    free(text);
    return cpus;
}

struct id_list online_cpus(void)
{
    return machine_cpu_list("/sys/devices/system/cpu/online");
}

static struct id_list numbered_entries(const char *path)
{
    struct id_list ids = {0};
    DIR *folder = opendir(path);

    if (!folder)
        return ids;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (isdigit((unsigned char)*entry->d_name))
            id_list_add(&ids, (int)strtol(entry->d_name, NULL, 10));
    closedir(folder);
    errno = ESRCH;
    return ids;
}

struct id_list all_processes(void)
{
    return numbered_entries("/proc");
}

struct id_list threads_of(pid_t pid)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/task", (int)pid);
    return numbered_entries(path);
}

/* The state in a process's file is that of its first thread, which the others may outlive. */
static bool has_ended(pid_t tid, bool with_all_threads)
{
    char *status = task_file(tid, "status");
    const char *state = status_field(status, "State"), *threads = status_field(status, "Threads");
    bool is_dead = state && threads && (*state == 'Z' || *state == 'X') &&
                   (!with_all_threads || strtol(threads, NULL, 10) <= 1);

    free(status);
    return is_dead || (kill(tid, 0) != 0 && errno == ESRCH);
}

bool thread_has_ended(pid_t tid)
{
    return has_ended(tid, false);
}

bool process_has_ended(pid_t pid)
{
    return has_ended(pid, true);
}
