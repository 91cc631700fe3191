#include "interfaces.h"

#include <errno.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <tally_component.h>
#include <unistd.h>

struct walk {
    interface_visitor *visit;
    void *context;
};

/* A row is "name: 16 numbers". The two headings have no colon. */
static bool visit_row(char *row, void *context)
{
    const struct walk *walk = context;
    uint64_t values[INTERFACE_FIELDS];
    char *colon = strrchr(row, ':');

    if (!colon)
        return true;
    *colon = '\0';
    const char *rest = colon + 1;
    for (int i = 0; i < INTERFACE_FIELDS; i++) {
        rest += strspn(rest, " \t");
        if (*rest < '0' || *rest > '9')
            return true;
        values[i] = tally_host->text_to_count(&rest);
    }
    return walk->visit(row + strspn(row, " \t"), values, walk->context);
}

int interfaces_visit(const char *path, interface_visitor *visit, void *context)
{
    return tally_host->read_lines(path, visit_row, &(struct walk){visit, context});
}

int interfaces_index(const char *name)
{
    struct ifreq request = {0};
    int saved_errno = errno, fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    memccpy(request.ifr_name, name, '\0', sizeof request.ifr_name - 1);
    bool is_known = fd >= 0 && ioctl(fd, SIOCGIFINDEX, &request) == 0;
    /* close() would be a cancellation point. */
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = saved_errno;
    return is_known ? request.ifr_ifindex : 0;
}
