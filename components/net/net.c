/* The traffic of each network interface in the process's namespace, from /proc/net/dev. */
#include "../common/file_events.h"

#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TABLE "/proc/net/dev"

/* In the order of the table's columns. */
static const struct {
    const char *name, *description;
} fields[] = {
    {"rx:bytes", "Bytes received"},
    {"rx:packets", "Packets received"},
    {"rx:errors", "Bad packets received"},
    {"rx:dropped", "Packets that arrived and were dropped or missed"},
    {"rx:fifo", "Overruns of the receiving queue"},
    {"rx:frame", "Packets received with a wrong length, checksum or framing"},
    {"rx:compressed", "Compressed packets received"},
    {"rx:multicast", "Multicast packets received"},
    {"tx:bytes", "Bytes sent"},
    {"tx:packets", "Packets sent"},
    {"tx:errors", "Failures to send"},
    {"tx:dropped", "Packets dropped on their way out"},
    {"tx:fifo", "Underruns of the sending queue"},
    {"tx:colls", "Collisions while sending"},
    {"tx:carrier", "Sends that the link broke off"},
    {"tx:compressed", "Compressed packets sent"},
};

/* The kernel gives each new interface another index. */
static int index_of(const char *key)
{
    struct ifreq request = {0};
    int saved_errno = errno, fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    memcpy(request.ifr_name, key, strlen(key) - strlen(":"));
    bool is_known = fd >= 0 && ioctl(fd, SIOCGIFINDEX, &request) == 0;
    /* close() would be a cancellation point. */
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = saved_errno;
    return is_known ? request.ifr_ifindex : 0;
}

/* A row is "name: 16 numbers". The two headings have no colon. */
static bool offer_row(char *row, void *search)
{
    const char *interface = row + strspn(row, " \t"), *colon = strchr(interface, ':');
    char name[PAPI_MIN_STR_LEN];
    struct file_event event = {name, TABLE, .identify = index_of};

    if (!colon || colon == interface || colon - interface >= IF_NAMESIZE)
        return true;
    memcpy(event.key, interface, (size_t)(colon + 1 - interface));
    for (; event.column < (int)(sizeof fields / sizeof *fields); event.column++) {
        snprintf(name, sizeof name, "net:::%s%s", event.key, fields[event.column].name);
        event.description = fields[event.column].description;
        event.units = strstr(fields[event.column].name, "bytes");
        file_offer(search, &event);
    }
    return true;
}

static int walk(struct file_search *search)
{
    return table_visit(TABLE, offer_row, search);
}

FILE_COMPONENT(net, "The traffic of each network interface", walk, TABLE " cannot be read",
               "network interface", "net:::lo:rx:bytes");
