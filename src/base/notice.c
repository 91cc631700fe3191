#include "base/notice.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MAX_PARTS = 8 };

static atomic_bool quiet;

void notice_set_quiet(bool silence)
{
    quiet = silence;
}

void notice_write(const char *const parts[])
{
    int saved_errno = errno;
    struct iovec line[MAX_PARTS + 1];
    int count = 0;

    for (; count < MAX_PARTS && parts[count]; count++)
        line[count] = (struct iovec){(void *)parts[count], strlen(parts[count])};
    line[count++] = (struct iovec){(void *)"\n", 1};
    /* writev itself is a cancellation point. */
    syscall(SYS_writev, STDERR_FILENO, line, count);
    errno = saved_errno;
}

void notice_once(atomic_flag *given, const char *text)
{
    if (!quiet && !atomic_flag_test_and_set(given))
        notice_write((const char *[]){"tally: ", text, " (TALLY_QUIET=1 hides this)", NULL});
}
