#include "platform/files.h"

#include "base/error.h"
#include "base/text.h"
#include "platform/own_reads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static const char *system_root(void)
{
    return secure_getenv("TALLY_FS_ROOT");
}

bool system_is_recorded(void)
{
    return system_root();
}

void system_path(char rooted[PATH_MAX], const char *path)
{
    const char *root = system_root();

    text_copy(rooted, PATH_MAX, root ? root : "");
    text_append(rooted, PATH_MAX, path);
}

int file_failure(int error)
{
    if (error == EMFILE || error == ENFILE)
        return FAIL(PAPI_ECOUNT, "a file cannot be read, since all descriptors are in use "
                                 "(RLIMIT_NOFILE); raise the limit with ulimit -n");
    return error == ENOMEM ? FAIL_NO_MEMORY() : FILE_ABSENT;
}

/* Returns a descriptor, or -errno. */
static int open_for_reading(const char *path)
{
    return (int)arch_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
}

/* Apart, so that only a recorded machine pays for the buffer's page of stack. */
static NOINLINE int open_rooted(const char *path)
{
    char rooted[PATH_MAX];

    system_path(rooted, path);
    return open_for_reading(rooted);
}

static int open_under_root(const char *path)
{
    return system_root() ? open_rooted(path) : open_for_reading(path);
}

int system_open(const char *path, int *fd)
{
    *fd = open_under_root(path);
    return *fd < 0 ? file_failure(-*fd) : PAPI_OK;
}

static int read_and_close(int fd, char *buffer, size_t size)
{
    size_t length = 0;
    long got = 0;

    if (fd < 0)
        return file_failure(-fd);
    do {
        length += (size_t)got;
        got = own_read(fd, buffer + length, size - 1 - length);
    } while (got > 0);
    arch_syscall(SYS_close, fd, 0, 0);
    buffer[length] = '\0';
    return got < 0 ? file_failure((int)-got) : PAPI_OK;
}

int file_load(const char *path, char *buffer, size_t size)
{
    return read_and_close(open_for_reading(path), buffer, size);
}

int system_file_load(const char *path, char *buffer, size_t size)
{
    return read_and_close(open_under_root(path), buffer, size);
}

bool file_read(const char *path, char *buffer, size_t size)
{
    return file_load(path, buffer, size) == PAPI_OK;
}

bool system_file_read(const char *path, char *buffer, size_t size)
{
    return system_file_load(path, buffer, size) == PAPI_OK;
}

int file_visit_lines(const char *path, tally_line_visitor *visit, void *context)
{
    /* Room for a few lines, on what may be a signal handler's small stack. */
    char text[2048];
    int fd = open_for_reading(path);
    long got = 0;
    size_t kept = 0;
    bool goes_on = true;

    if (fd < 0)
        return file_failure(-fd);
    while (goes_on && (got = own_read(fd, text + kept, sizeof text - kept)) > 0) {
        char *line = text, *end = text + kept + got, *line_end;
        for (; goes_on && (line_end = memchr(line, '\n', (size_t)(end - line)));
             line = line_end + 1) {
            *line_end = '\0';
            goes_on = visit(line, context);
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
    arch_syscall(SYS_close, fd, 0, 0);
    return got < 0 ? file_failure((int)-got) : PAPI_OK;
}

long system_file_number(const char *path, long fallback)
{
    char text[32], *end;

    if (!system_file_read(path, text, sizeof text))
        return fallback;
    long number = strtol(text, &end, 10);
    return end == text ? fallback : number;
}

const char *file_field(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, key, length) != 0)
            continue;
        const char *colon = line + length + strspn(line + length, " \t");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " \t");
    }
    return NULL;
}

int file_field_number(const char *text, const char *key)
{
    const char *value = file_field(text, key);

    return value ? (int)strtol(value, NULL, 0) : 0;
}
