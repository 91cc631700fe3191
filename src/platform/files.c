#include "platform/files.h"

#include "base/text.h"
#include "platform/own_reads.h"
#include "platform/shortage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static const char *system_root(void)
{
    return secure_getenv("TALLY_FS_ROOT");
}

void system_path(char rooted[PATH_MAX], const char *path)
{
    const char *root = system_root();

    text_copy(rooted, PATH_MAX, root ? root : "");
    text_append(rooted, PATH_MAX, path);
}

static int open_for_reading(const char *path)
{
    int fd = (int)arch_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        shortage_note(-fd);
    return fd;
}

/* Apart, so that only a recorded machine pays for the buffer's page of stack. */
static NOINLINE int open_rooted(const char *path)
{
    char rooted[PATH_MAX];

    system_path(rooted, path);
    return open_for_reading(rooted);
}

int system_open(const char *path)
{
    return system_root() ? open_rooted(path) : open_for_reading(path);
}

static bool read_and_close(int fd, char *buffer, size_t size)
{
    size_t length = 0;
    long got = 0;

    if (fd < 0)
        return false;
    do {
        length += (size_t)got;
        got = own_read(fd, buffer + length, size - 1 - length);
    } while (got > 0);
    arch_syscall(SYS_close, fd, 0, 0);
    buffer[length] = '\0';
    if (got < 0)
        shortage_note((int)-got);
    return got == 0;
}

bool file_read(const char *path, char *buffer, size_t size)
{
    return read_and_close(open_for_reading(path), buffer, size);
}

bool system_file_read(const char *path, char *buffer, size_t size)
{
    return read_and_close(system_open(path), buffer, size);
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
