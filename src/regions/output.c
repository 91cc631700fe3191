#include "regions/output.h"

#include "base/notice.h"
#include "base/text.h"
#include "regions/earlier_run.h"
#include "regions/report.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_SIZE = 64, MAX_NAME_ATTEMPTS = 100000 };

static void say_unwritable(const char *when, const char *folder, int error)
{
    notice_write((const char *[]){"tally: the region report ", when, " be written in ", folder,
                                  ": ", strerror(error), "; set PAPI_OUTPUT_DIRECTORY", NULL});
}

void output_check_early(void)
{
    char path[sizeof plan.parent + sizeof "/" OUTPUT_FOLDER];
    char *folder = path;

    snprintf(path, sizeof path, "%s/" OUTPUT_FOLDER, plan.parent);
    /* What is missing will be made, so the nearest folder that exists decides. */
    while (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) != 0) {
        if (errno != ENOENT || !strchr(folder, '/')) {
            say_unwritable("cannot", plan.parent, errno);
            return;
        }
        folder = dirname(folder);
    }
}

static int make_and_open_folder(const char *parent)
{
    char path[sizeof plan.parent + sizeof "/" OUTPUT_FOLDER "/"];
    int first_error = 0;

    snprintf(path, sizeof path, "%s/" OUTPUT_FOLDER "/", parent);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST && !first_error)
            first_error = errno;
        *slash = '/';
    }
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 && first_error)
        errno = first_error;
    return folder;
}

static unsigned random_number(void)
{
    unsigned number;

    return getrandom(&number, sizeof number, GRND_NONBLOCK) < 0 ? (unsigned)clock_ns(CLOCK_REALTIME)
                                                                : number;
}

/* Another process of the same rank, such as a forked child, gets a suffix. */
static void choose_name(char name[NAME_SIZE], int attempt)
{
    long number =
        plan.rank >= 0 ? plan.rank : FIRST_UNRANKED + (long)(random_number() % FIRST_UNRANKED);

    if (attempt && plan.rank >= 0)
        snprintf(name, NAME_SIZE, "rank_%06ld-%d.json", number, attempt + 1);
    else
        snprintf(name, NAME_SIZE, "rank_%06ld.json", number);
}

/* Never over another file. NFS and Lustre lack the first way. */
static bool rename_unless_taken(int folder, const char *from, const char *to)
{
    return renameat2(folder, from, folder, to, RENAME_NOREPLACE) == 0 ||
           (errno != EEXIST && linkat(folder, from, folder, to, 0) == 0);
}

static bool write_draft(int folder, const char *name, const struct recorder *recorders)
{
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};

    if (!file)
        return false;
    bool is_whole = report_print(file, recorders);
    int error = errno;
    /* The next run compares this with its own start, finer than the file system's clock ticks. */
    clock_gettime(CLOCK_REALTIME, &times[1]);
    futimens(fd, times);
    if (fclose(file) != 0)
        return false;
    errno = error;
    return is_whole;
}

/* Returns 0 or an errno value. */
static int write_in(const char *parent, const struct recorder *recorders, char name[NAME_SIZE])
{
    char draft[NAME_SIZE];
    int folder = make_and_open_folder(parent);

    if (folder < 0)
        return errno;
    snprintf(draft, sizeof draft, ".draft-%d-%u", (int)getpid(), random_number());
    bool is_done = false, has_draft = write_draft(folder, draft, recorders);
    if (has_draft) {
        choose_name(name, 0);
        earlier_run_move_away(folder, parent, plan.rank >= 0 ? name : NULL);
    }
    for (int attempt = 0; has_draft && attempt < MAX_NAME_ATTEMPTS; attempt++) {
        choose_name(name, attempt);
        is_done = rename_unless_taken(folder, draft, name);
        if (is_done || errno != EEXIST)
            break;
    }
    int error = is_done ? 0 : errno ? errno : EIO;
    unlinkat(folder, draft, 0);
    close(folder);
    return error;
}

static void rescue(const struct recorder *recorders)
{
    char folder[PATH_MAX], temporary[PATH_MAX - NAME_SIZE], name[NAME_SIZE];
    const char *base = environment_text("TMPDIR", temporary, sizeof temporary);

    snprintf(folder, sizeof folder, "%s/tally-XXXXXX", base ? base : "/tmp");
    int error = mkdtemp(folder) ? write_in(folder, recorders, name) : errno;
    if (error)
        say_unwritable("could not", folder, error);
    else
        notice_write((const char *[]){"tally: it is in ", folder, "/", OUTPUT_FOLDER, "/", name,
                                      " instead", NULL});
}

void output_write(const struct recorder *recorders)
{
    char name[NAME_SIZE];
    int error = write_in(plan.parent, recorders, name);

    if (error) {
        say_unwritable("could not", plan.parent, error);
        rescue(recorders);
    } else if (plan.is_verbose) {
        printf("tally: the region report is %s/" OUTPUT_FOLDER "/%s\n", plan.parent, name);
    }
    if (plan.prints_report)
        report_print(stdout, recorders);
}
