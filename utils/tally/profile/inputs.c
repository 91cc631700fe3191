/* Which files are recordings, and opening them. */
#include "report.h"

#include "platform/clock.h"
#include "utils/common/heap.h"
#include "utils/tally/output/printable.h"

#include <err.h>
#include <errno.h>
#include <glob.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool is_recording(const char *path)
{
    struct stat status;
    char magic[MAGIC_SIZE];
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

    if (!stream)
        return false;
    bool has_magic = fread(magic, sizeof magic, 1, stream) == 1 && is_perf_magic(magic);
    fclose(stream);
    return has_magic;
}

static bool is_recording_folder(const char *path)
{
    char *head = formatted("%s/data", path);
    bool has_head = is_recording(head);

    free(head);
    return has_head;
}

bool names_recording(char *const *operands)
{
    for (; *operands; operands++)
        if (is_recording(*operands) || is_recording_folder(*operands) ||
            strcmp(*operands, "-") == 0 || strcmp(basename(*operands), DEFAULT_RECORDING) == 0)
            return true;
    return false;
}

int unreadable_status = EXIT_FAILURE;

static _Noreturn void give_up(const char *path, const char *cause)
{
    errx(unreadable_status, "cannot read %s: %s", printable(path), cause);
}

/* A recording is read twice, which a pipe does not allow. */
static FILE *copy_of_stdin(void)
{
    FILE *copy = tmpfile();
    char bytes[BUFSIZ];

    for (size_t size; copy && (size = fread(bytes, 1, sizeof bytes, stdin));)
        if (fwrite(bytes, 1, size, copy) != size)
            give_up("stdin", strerror(errno));
    return copy;
}

void read_recording(struct profile *profile, const char *path)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    struct stat status = {0};

    if (is_recording_folder(path))
        give_up(path, "it is a folder of recordings; record without --threads");
    if (!is_stdin && stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        give_up(path, "a recording must be a regular file, or - for stdin");
    FILE *stream = is_stdin ? copy_of_stdin() : fopen(path, "re");
    if (!stream)
        give_up(path, strerror(errno));
    __fsetlocking(stream, FSETLOCKING_BYCALLER); /* a lock would cost more than a record */
    profile->written_at =
        status.st_mtime > profile->written_at ? status.st_mtime : profile->written_at;
    if (!profile_read(profile, stream))
        give_up(path, profile->error);
    fclose(stream);
}

static int64_t written_ns(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? timespec_ns(status.st_mtim) : -1;
}

/* -1 if the file does not tell. */
static int ranks_in_job_of(const char *path)
{
    struct hash_table texts = {0};
    struct perf_file file = {.rank_count = -1};
    FILE *stream = is_recording(path) ? fopen(path, "re") : NULL;

    if (stream) {
        perf_file_open(&file, stream, &texts);
        perf_file_free(&file);
        fclose(stream);
    }
    hash_free(&texts);
    return file.rank_count;
}

/* An earlier job may have had more ranks, whose files are still there. */
char *const *default_recordings(void)
{
    static char plain[] = DEFAULT_RECORDING, **chosen;
    static glob_t found;
    const char *latest = plain;
    size_t count = 0;

    if (chosen)
        return chosen;
    glob("perf.[0-9]*.data", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (written_ns(found.gl_pathv[i]) > written_ns(latest))
            latest = found.gl_pathv[i];
    const int rank_count = latest == plain ? 0 : ranks_in_job_of(latest);
    chosen = allocate(found.gl_pathc + 2, sizeof *chosen);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (rank_count < 0 || strtol(found.gl_pathv[i] + strlen("perf."), NULL, 10) < rank_count)
            chosen[count++] = found.gl_pathv[i];
    if (!count)
        *chosen = plain;
    return chosen;
}
