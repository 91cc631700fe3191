#include "state_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* "perfctr" and a version, to be raised whenever the message changes. */
static const uint64_t message_format = 0x7065726663747202;

union attachments {
    char bytes[CMSG_SPACE(PCTR_MAX_ATTACHED * sizeof(int))];
    size_t alignment;
};

/*
 * The program's descriptors are copies of the receiver, and it may have moved one to that number.
 * Only the library ever has the sender.
 */
static bool is_whole(const struct pctr_socket *state_socket)
{
    return own_file_fd(&state_socket->sender) >= 0 && own_file_fd(&state_socket->receiver) >= 0;
}

static int send_message(const struct pctr_socket *state_socket, struct pctr_message *message,
                        const int *fds, unsigned count)
{
    union attachments attachments = {0};
    struct iovec data = {message, sizeof *message};
    struct msghdr datagram = {.msg_iov = &data, .msg_iovlen = 1};

    message->format = message_format;
    message->identity = pctr_socket_identity(state_socket);
    if (count) {
        struct cmsghdr header = {.cmsg_len = CMSG_LEN(count * sizeof *fds),
                                 .cmsg_level = SOL_SOCKET,
                                 .cmsg_type = SCM_RIGHTS};
        memcpy(attachments.bytes, &header, sizeof header);
        memcpy(attachments.bytes + CMSG_LEN(0), fds, count * sizeof *fds);
        datagram.msg_control = attachments.bytes;
        datagram.msg_controllen = CMSG_SPACE(count * sizeof *fds);
    }
    if (sendmsg(state_socket->sender.fd, &datagram, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return 0;
    return errno == ETOOMANYREFS ? -EMFILE : -errno;
}

int pctr_socket_open(struct pctr_socket *state_socket)
{
    struct pctr_message message;
    int ends[2];

    if (own_socket_pair(SOCK_DGRAM | SOCK_CLOEXEC, ends) != 0)
        return -errno;
    *state_socket = (struct pctr_socket){own_file_adopt(ends[0]), own_file_adopt(ends[1])};
    int result = send_message(state_socket, memset(&message, 0, sizeof message), NULL, 0);
    if (result < 0)
        pctr_socket_close(state_socket);
    return result;
}

void pctr_socket_close(struct pctr_socket *state_socket)
{
    if (is_whole(state_socket))
        own_file_close(&state_socket->receiver);
    own_file_close(&state_socket->sender);
    *state_socket = PCTR_NO_SOCKET;
}

int pctr_socket_descriptor(const struct pctr_socket *state_socket)
{
    if (!is_whole(state_socket))
        return -EBADF;
    int fd = fcntl(state_socket->receiver.fd, F_DUPFD_CLOEXEC, 0);
    return fd < 0 ? -errno : fd;
}

int pctr_socket_post(const struct pctr_socket *state_socket, const struct vperfctr_control *control,
                     const struct pctr_offsets *offsets, const struct pctr_events *events)
{
    struct pctr_message message;
    int attached[PCTR_MAX_ATTACHED];
    char discarded;

    if (!is_whole(state_socket))
        return -EBADF;
    memset(&message, 0, sizeof message);
    message.has_state = true;
    message.has_tsc = events->clock.size > 0;
    message.control = *control;
    message.offsets = *offsets;
    unsigned count = offsets->slots + message.has_tsc;
    for (unsigned i = 0; i < count; i++) {
        const struct perf_member *event =
            i < offsets->slots ? &events->slots.members[i] : &events->clock.members[0];
        if (!perf_fd_is(event->fd, event->id))
            return -EBADF;
        attached[i] = event->fd;
        message.ids[i] = event->id;
    }
    /* The new one goes in first, so that a reader never finds the queue empty. */
    int result = send_message(state_socket, &message, attached, count);
    if (result == 0)
        recv(state_socket->receiver.fd, &discarded, sizeof discarded, MSG_DONTWAIT);
    return result;
}

/* A peek at another kind of socket could take away its pending error. */
static int check_kind(int fd)
{
    int domain, type;
    socklen_t size = sizeof domain;

    if (getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &size) != 0 ||
        getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) != 0)
        return errno == EBADF ? -EBADF : -ENOTTY;
    return domain == AF_UNIX && type == SOCK_DGRAM ? 0 : -ENOTTY;
}

static unsigned take_attached(struct msghdr *datagram, int fds[PCTR_MAX_ATTACHED + 1])
{
    for (struct cmsghdr *part = CMSG_FIRSTHDR(datagram); part; part = CMSG_NXTHDR(datagram, part))
        if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_RIGHTS) {
            size_t size = part->cmsg_len - CMSG_LEN(0);
            memcpy(fds, CMSG_DATA(part), size);
            return (unsigned)(size / sizeof *fds);
        }
    return 0;
}

static int read_sums(const struct pctr_message *message, const int *attached, unsigned count,
                     struct perfctr_sum_ctrs *sum)
{
    unsigned slots = message->offsets.slots;
    struct perf_member members[PCTR_MAX_ATTACHED];

    if (!message->has_state || slots > PERFCTR_MAX_COUNTERS)
        return -EINVAL;
    /* The kernel leaves out those for which the process has no room. */
    if (count != slots + !!message->has_tsc)
        return -EMFILE;
    for (unsigned i = 0; i < count; i++)
        members[i] = (struct perf_member){.fd = attached[i], .id = message->ids[i]};
    struct pctr_events events = {
        .slots = {.leader = attached[0], .size = (int)slots, .members = members},
        .clock = {
            .leader = attached[slots], .size = (int)(count - slots), .members = &members[slots]}};
    return pctr_offsets_read(&message->offsets, &events, sum);
}

int pctr_socket_peek(int fd, struct pctr_message *message, struct perfctr_sum_ctrs *sum)
{
    union attachments attachments;
    struct iovec data = {message, sizeof *message};
    struct msghdr datagram = {.msg_iov = &data,
                              .msg_iovlen = 1,
                              .msg_control = sum ? attachments.bytes : NULL,
                              .msg_controllen = sum ? sizeof attachments.bytes : 0};
    int attached[PCTR_MAX_ATTACHED + 1] = {0}; /* padding leaves room for one more */
    int result = check_kind(fd);

    if (result < 0)
        return result;
    ssize_t length = recvmsg(fd, &datagram, MSG_PEEK | MSG_DONTWAIT | MSG_TRUNC | MSG_CMSG_CLOEXEC);
    if (length < 0)
        return errno == EAGAIN ? -ENOTTY : -errno;
    unsigned count = take_attached(&datagram, attached);
    if (length != (ssize_t)sizeof *message || message->format != message_format)
        result = -ENOTTY;
    else if (sum)
        result = read_sums(message, attached, count, sum);
    while (count > 0)
        close(attached[--count]);
    return result;
}
