#include "regions/output.h"

#include "base/notice.h"
#include "base/text.h"
#include "platform/signals.h"
#include "regions/folder.h"
#include "regions/report.h"
#include "regions/teams.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static BULKY struct report_place place;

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
    /* Missing folders will be made later, so the check is of the nearest one that exists. */
    while (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) != 0) {
        if (errno != ENOENT || !strchr(folder, '/')) {
            say_unwritable("cannot", plan.parent, errno);
            return;
        }
        folder = dirname(folder);
    }
}

void output_claim_folder(void)
{
    int saved_errno = errno, folder = folder_open(plan.parent, &(struct report_place){0});

    if (folder >= 0)
        close(folder);
    errno = saved_errno;
}

/* Returns 0 or an errno value. The earlier report stays unless the new one is whole. */
static int write_in(const char *parent, struct report_place *where, enum report_kind kind)
{
    char draft[REPORT_NAME_SIZE];
    int folder = folder_open(parent, where);

    if (folder < 0)
        return -folder;
    snprintf(draft, sizeof draft, ".draft-%d-%u", (int)getpid(), folder_random_number());
    int fd = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int error = fd < 0 ? errno : report_print(fd, kind);
    if (fd >= 0 && close(fd) != 0 && !error)
        error = errno;
    if (!error)
        error = folder_publish(folder, draft, where);
    if (error)
        unlinkat(folder, draft, 0);
    close(folder);
    return error;
}

void output_save_partial(void)
{
    report_stop_clocks();
    write_in(plan.parent, &place, PARTIAL_REPORT);
}

void output_forget(void)
{
    place.inode = 0;
}

/* The single entries are nearly all of a report, so without them it may still fit. */
static int write_what_fits(const char *parent, struct report_place *where)
{
    int error = write_in(parent, where, WHOLE_REPORT);

    if ((error != EFBIG && error != ENOSPC && error != EDQUOT) ||
        write_in(parent, where, SHORT_REPORT))
        return error;
    notice_write((const char *[]){
        "tally: the region report has all totals, but no single entries: ", strerror(error), NULL});
    return 0;
}

static void rescue(void)
{
    char folder[PATH_MAX], temporary[PATH_MAX - REPORT_NAME_SIZE];
    const char *base = environment_text("TMPDIR", temporary, sizeof temporary);
    struct report_place elsewhere = {0};

    snprintf(folder, sizeof folder, "%s/tally-XXXXXX", base ? base : "/tmp");
    int error = mkdtemp(folder) ? write_what_fits(folder, &elsewhere) : errno;
    if (error)
        say_unwritable("could not", folder, error);
    else
        notice_write((const char *[]){"tally: it is in ", folder, "/", OUTPUT_FOLDER, "/",
                                      elsewhere.name, " instead", NULL});
}

/* Passing the limit on a file's size raises a signal, which would change the program's status. */
void output_write(void)
{
    sigset_t too_large, mask, pending;

    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &mask);
    sigpending(&pending);
    report_stop_clocks();
    teams_measure();
    int error = write_what_fits(plan.parent, &place);
    if (error) {
        say_unwritable("could not", plan.parent, error);
        rescue();
    } else if (plan.is_verbose) {
        printf("tally: the region report is %s/%s/%s\n", plan.parent, place.folder, place.name);
    }
    if (plan.prints_report && fflush(stdout) == 0)
        report_print(STDOUT_FILENO, WHOLE_REPORT);
    if (!sigismember(&pending, SIGXFSZ))
        sigtimedwait(&too_large, NULL, &(struct timespec){0});
    signals_restore(&mask);
}
