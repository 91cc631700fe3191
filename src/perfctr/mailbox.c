#include "perfctr/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ATTACHED = PERFCTR_MAX_COUNTERS + 1 };

/* "perfctr" and a version, to be raised whenever the letter changes. */
static const uint64_t letter_format = 0x7065726663747201;

union attachments {
    char bytes[CMSG_SPACE(MAX_ATTACHED * sizeof(int))];
    size_t alignment;
};

static int send_letter(const struct pctr_mailbox *mailbox, struct pctr_letter *letter,
                       const int *fds, unsigned count)
{
    union attachments attachments = {0};
    struct iovec data = {letter, sizeof *letter};
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1};

    letter->format = letter_format;
    letter->identity = mailbox->identity;
    if (count) {
        struct cmsghdr header = {.cmsg_len = CMSG_LEN(count * sizeof *fds),
                                 .cmsg_level = SOL_SOCKET,
                                 .cmsg_type = SCM_RIGHTS};
        memcpy(attachments.bytes, &header, sizeof header);
        memcpy(attachments.bytes + CMSG_LEN(0), fds, count * sizeof *fds);
        message.msg_control = attachments.bytes;
        message.msg_controllen = CMSG_SPACE(count * sizeof *fds);
    }
    if (sendmsg(mailbox->sender, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return 0;
    return errno == ETOOMANYREFS ? -EMFILE : -errno;
}

int pctr_mailbox_open(struct pctr_mailbox *mailbox)
{
    struct pctr_letter letter;
    struct stat status;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -errno;
    *mailbox = (struct pctr_mailbox){.receiver = ends[0], .sender = ends[1]};
    int result = fstat(mailbox->receiver, &status) == 0 ? 0 : -errno;
    if (result == 0) {
        mailbox->identity = status.st_ino;
        result = send_letter(mailbox, memset(&letter, 0, sizeof letter), NULL, 0);
    }
    if (result < 0)
        pctr_mailbox_close(mailbox);
    return result;
}

void pctr_mailbox_close(struct pctr_mailbox *mailbox)
{
    if (!pctr_mailbox_is_open(mailbox))
        return;
    close(mailbox->receiver);
    close(mailbox->sender);
    *mailbox = PCTR_NO_MAILBOX;
}

int pctr_mailbox_descriptor(const struct pctr_mailbox *mailbox)
{
    int fd = fcntl(mailbox->receiver, F_DUPFD_CLOEXEC, 0);

    return fd < 0 ? -errno : fd;
}

int pctr_mailbox_post(const struct pctr_mailbox *mailbox, const struct vperfctr_control *control,
                      const struct pctr_ledger *ledger, const struct pctr_descriptors *fds)
{
    struct pctr_letter letter;
    int attached[MAX_ATTACHED];
    char discarded;

    memset(&letter, 0, sizeof letter);
    letter.has_state = true;
    letter.has_tsc = fds->tsc >= 0;
    letter.control = *control;
    letter.ledger = *ledger;
    memcpy(attached, fds->slots, ledger->slots * sizeof *attached);
    attached[ledger->slots] = fds->tsc;
    /* The new one goes in first, so that a reader never finds the queue empty. */
    int result = send_letter(mailbox, &letter, attached, ledger->slots + letter.has_tsc);
    if (result == 0)
        recv(mailbox->receiver, &discarded, sizeof discarded, MSG_DONTWAIT);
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

static unsigned take_attached(struct msghdr *message, int fds[MAX_ATTACHED + 1])
{
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part))
        if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_RIGHTS) {
            size_t size = part->cmsg_len - CMSG_LEN(0);
            memcpy(fds, CMSG_DATA(part), size);
            return (unsigned)(size / sizeof *fds);
        }
    return 0;
}

static int read_sums(const struct pctr_letter *letter, const int *attached, unsigned count,
                     struct perfctr_sum_ctrs *sum)
{
    unsigned slots = letter->ledger.slots;
    struct pctr_descriptors fds;

    if (!letter->has_state || slots > PERFCTR_MAX_COUNTERS)
        return -EINVAL;
    /* The kernel leaves out those for which the process has no room. */
    if (count != slots + !!letter->has_tsc)
        return -EMFILE;
    memcpy(fds.slots, attached, slots * sizeof *attached);
    fds.tsc = letter->has_tsc ? attached[slots] : -1;
    return pctr_ledger_read(&letter->ledger, &fds, sum);
}

int pctr_mailbox_peek(int fd, struct pctr_letter *letter, struct perfctr_sum_ctrs *sum)
{
    union attachments attachments;
    struct iovec data = {letter, sizeof *letter};
    struct msghdr message = {.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = sum ? attachments.bytes : NULL,
                             .msg_controllen = sum ? sizeof attachments.bytes : 0};
    int attached[MAX_ATTACHED + 1] = {0}; /* padding leaves room for one more */
    int result = check_kind(fd);

    if (result < 0)
        return result;
    ssize_t length = recvmsg(fd, &message, MSG_PEEK | MSG_DONTWAIT | MSG_TRUNC | MSG_CMSG_CLOEXEC);
    if (length < 0)
        return errno == EAGAIN ? -ENOTTY : -errno;
    unsigned count = take_attached(&message, attached);
    if (length != (ssize_t)sizeof *letter || letter->format != letter_format)
        result = -ENOTTY;
    else if (sum)
        result = read_sums(letter, attached, count, sum);
    while (count > 0)
        close(attached[--count]);
    return result;
}
