/* The files to merge, with those of a rank side by side, so that one rank is held at a time. */
#include "report.h"

#include "utils/common/heap.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RANK_PREFIX "rank_"
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static long rank_of(const char *path)
{
    const char *name = basename(path);
    size_t length = strlen(RANK_PREFIX);
    struct report_file file;

    if (strncmp(name, RANK_PREFIX, length) == 0 && isdigit((unsigned char)name[length])) {
        long rank = strtol(name + length, NULL, 10);
        if (rank <= 0x7fffffff)
            return rank;
    }
    /* Only a renamed file costs this extra reading. */
    long rank = report_file_read(&file, path, false) ? file.rank : NO_RANK;
    report_file_free(&file);
    return rank;
}

/* Processes that no launcher ranked have random numbers. A family shares that of one member. */
static long rank_of_family(struct inputs *inputs, const char *path, long rank)
{
    struct family {
        const char *name;
        long rank;
    };
    char *name = rank >= FIRST_UNRANKED ? report_file_family(path) : NULL;

    if (!name)
        return rank;
    const char *key = hash_text(&inputs->family_names, name);
    struct family *family = hash_get(&inputs->families, &key, sizeof key, sizeof *family);
    free(name);
    return family->rank = family->rank ? family->rank : rank;
}

/* Takes over the path. A file that is named twice counts once. */
static void add_file(struct inputs *inputs, char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    long rank = rank_of(path);
    const unsigned long long identity[] = {exists ? status.st_dev : 0, exists ? status.st_ino : 0,
                                           (unsigned long long)rank};

    if (exists && hash_find(&inputs->identities, identity, sizeof identity)) {
        free(path);
        return;
    }
    hash_get(&inputs->identities, identity, sizeof identity, sizeof identity);
    inputs->files = room_for_next(inputs->files, inputs->count, sizeof *inputs->files);
    inputs->files[inputs->count++] =
        (struct input){path, "", .rank = rank_of_family(inputs, path, rank)};
}

static const char *add_folder(struct inputs *inputs, const char *path)
{
    bool has_files = false;
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    DIR *folder = opendir(path);

    if (!folder)
        return strerror(errno);
    for (struct dirent *entry; (errno = 0, entry = readdir(folder));)
        if (entry->d_name[0] != '.') {
            add_file(inputs, formatted("%s%s%s", path, separator, entry->d_name));
            has_files = true;
        }
    int error = errno;
    closedir(folder);
    if (error)
        return strerror(error);
    return has_files ? NULL : "the folder holds no files";
}

static bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *inputs_add(struct inputs *inputs, const char *path)
{
    if (!is_folder(path)) {
        add_file(inputs, formatted("%s", path));
        return NULL;
    }
    char *inner = formatted("%s%s" REPORT_FOLDER, path, path[strlen(path) - 1] == '/' ? "" : "/");
    const char *why = add_folder(inputs, is_folder(inner) ? inner : path);
    free(inner);
    return why;
}

/* Files without a rank come last. */
static int by_rank(const void *first, const void *second)
{
    const struct input *a = first, *b = second;

    if (a->rank != b->rank)
        return COMPARE((unsigned long)a->rank, (unsigned long)b->rank);
    /* A rank's first file has no number after a dash, and so the shortest name. */
    return a->rank != NO_RANK && strlen(a->path) != strlen(b->path)
               ? COMPARE(strlen(a->path), strlen(b->path))
               : strverscmp(a->path, b->path);
}

void inputs_arrange(struct inputs *inputs)
{
    long previous = NO_RANK;

    if (!inputs->count)
        return;
    qsort(inputs->files, inputs->count, sizeof *inputs->files, by_rank);
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *file = &inputs->files[i];
        if (file->rank == NO_RANK)
            file->rank = previous + 1;
        inputs->rank_count += file->rank != previous;
        previous = file->rank;
    }
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->files[i].path);
    free(inputs->files);
    hash_free(&inputs->identities);
    hash_free(&inputs->families);
    hash_free(&inputs->family_names);
    selection_cache_free(&inputs->cache);
}
