#include "interfaces.h"

#include "base/text.h"
#include "platform/own_reads.h"

#include <fcntl.h>
#include <string.h>

/* A row is "name: 16 numbers". The two headings have no colon. */
static bool visit_row(char *row, interface_visitor *visit, void *context)
{
    uint64_t values[INTERFACE_FIELDS];
    char *colon = strrchr(row, ':');

    if (!colon)
        return true;
    *colon = '\0';
    const char *rest = colon + 1;
    for (int i = 0; i < INTERFACE_FIELDS; i++) {
        rest += strspn(rest, BLANKS);
        if (*rest < '0' || *rest > '9')
            return true;
        values[i] = text_to_count(&rest);
    }
    return visit(text_trim(row), values, context);
}

int interfaces_visit(const char *path, interface_visitor *visit, void *context)
{
    /* Room for a few rows, on what may be a signal handler's small stack. */
    char text[2048];
    long fd = arch_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC), got = 0;
    size_t kept = 0;
    bool goes_on = true;

    if (fd < 0)
        return (int)fd;
    while (goes_on && (got = own_read((int)fd, text + kept, sizeof text - kept)) > 0) {
        char *row = text, *end = text + kept + got, *row_end;
        for (; goes_on && (row_end = memchr(row, '\n', (size_t)(end - row))); row = row_end + 1) {
            *row_end = '\0';
            goes_on = visit_row(row, visit, context);
        }
        kept = (size_t)(end - row);
        memmove(text, row, kept);
    }
    arch_syscall(SYS_close, fd, 0, 0);
    return got < 0 ? (int)got : 0;
}
