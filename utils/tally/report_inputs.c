#include "report_inputs.h"

#include "../common/heap.h"
#include "report_file.h"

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
    long rank = report_file_read(&file, path) ? file.rank : NO_RANK;
    report_file_free(&file);
    return rank;
}

/* Takes over the path. */
static void add_file(struct inputs *inputs, char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        status = (struct stat){0};
    inputs->files = room_for_next(inputs->files, inputs->count, sizeof *inputs->files);
    inputs->files[inputs->count++] =
        (struct input){path, rank_of(path), status.st_dev, status.st_ino};
}

static const char *add_folder(struct inputs *inputs, const char *path)
{
    size_t count_before = inputs->count;
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    DIR *folder = opendir(path);

    if (!folder)
        return strerror(errno);
    for (struct dirent *entry; (errno = 0, entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            add_file(inputs, formatted("%s%s%s", path, separator, entry->d_name));
    int error = errno;
    closedir(folder);
    if (error)
        return strerror(error);
    return inputs->count > count_before ? NULL : "the folder holds no files";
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

static int by_identity(const void *first, const void *second)
{
    const struct input *a = first, *b = second;

    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->inode, b->inode);
}

/* Files without a rank come last. */
static int by_rank(const void *first, const void *second)
{
    const struct input *a = first, *b = second;

    return a->rank != b->rank ? COMPARE((unsigned long)a->rank, (unsigned long)b->rank)
                              : strverscmp(a->path, b->path);
}

static void drop_repeats(struct inputs *inputs)
{
    size_t kept = 1;

    qsort(inputs->files, inputs->count, sizeof *inputs->files, by_identity);
    for (size_t i = 1; i < inputs->count; i++) {
        struct input file = inputs->files[i];
        if (file.inode && by_identity(&inputs->files[kept - 1], &file) == 0)
            free(file.path);
        else
            inputs->files[kept++] = file;
    }
    inputs->count = kept;
}

void inputs_arrange(struct inputs *inputs)
{
    long previous = NO_RANK;

    if (!inputs->count)
        return;
    drop_repeats(inputs);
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
}
