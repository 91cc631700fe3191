#include "regions/earlier_run.h"

#include "base/text.h"
#include "platform/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The ranks of one job begin within this time of each other. */
static const int64_t launch_ns = 60LL * NS_PER_SECOND;

static int64_t start_ns;

__attribute__((constructor)) static void note_start(void)
{
    start_ns = clock_ns(CLOCK_REALTIME);
}

static bool is_older(int folder, const char *name, int64_t time_ns)
{
    struct stat file;

    return fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
           timespec_ns(file.st_mtim) < time_ns;
}

static const char *next_report(DIR *listing)
{
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_after(entry->d_name, "rank_"))
            return entry->d_name;
    return NULL;
}

/*
 * An older file alone proves nothing: its rank may have finished before this one began. Only one
 * file is looked at, since thousands of ranks ask at once.
 */
static bool holds_earlier_run(int folder, DIR *listing, const char *own_name)
{
    if (!own_name || is_older(folder, own_name, start_ns))
        return true;
    const char *other = next_report(listing);
    return other && is_older(folder, other,
                             strtol(text_after(other, "rank_"), NULL, 10) >= FIRST_UNRANKED
                                 ? start_ns
                                 : start_ns - launch_ns);
}

static int open_dated_folder(const char *parent)
{
    enum { MAX_IN_ONE_SECOND = 1000 };
    char path[PATH_MAX + 64], date[32];
    time_t now = time(NULL);
    struct tm local;

    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    for (int attempt = 1; attempt <= MAX_IN_ONE_SECOND; attempt++) {
        int length = snprintf(path, sizeof path, "%s/" OUTPUT_FOLDER "-%s", parent, date);
        if (attempt > 1)
            snprintf(path + length, sizeof path - (size_t)length, "-%d", attempt);
        if (mkdir(path, 0777) == 0)
            return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (errno != EEXIST)
            break;
    }
    return -1;
}

static void move_old_files(int folder, DIR *listing, const char *parent)
{
    int dated = -1;

    for (const char *name; (name = next_report(listing));) {
        if (!is_older(folder, name, start_ns))
            continue;
        if (dated < 0 && (dated = open_dated_folder(parent)) < 0)
            return;
        renameat(folder, name, dated, name);
    }
    if (dated >= 0)
        close(dated);
}

void earlier_run_move_away(int folder, const char *parent, const char *own_name)
{
    int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);

    if (!listing)
        return;
    if (holds_earlier_run(folder, listing, own_name)) {
        /* Another mover could free a name between the look and the move, and its rank reuse it. */
        flock(fd, LOCK_EX);
        rewinddir(listing);
        if (holds_earlier_run(folder, listing, own_name)) {
            rewinddir(listing);
            move_old_files(folder, listing, parent);
        }
    }
    closedir(listing);
}
