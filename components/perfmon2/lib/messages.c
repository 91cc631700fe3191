#include "messages.h"

#include "registry.h"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

enum { QUEUE_LENGTH = 8 };

/* Both ends survive an exec or neither does: losing ours would raise SIGIO in the new program. */
int pfm2_open_queue(struct pfm_context *context)
{
    int ends[2], on_exec = context->flags & PFM_FL_SHARED ? SOCK_CLOEXEC : 0;

    if (own_socket_pair(SOCK_SEQPACKET | on_exec, ends) != 0)
        return -errno;
    context->peer = own_file_adopt(ends[1]);
    return ends[0];
}

static int queued(int fd, unsigned long direction)
{
    int bytes = 0;

    ioctl(fd, direction, &bytes);
    return bytes;
}

void pfm2_notify(struct pfm_context *context, const pfarg_msg_t *message)
{
    int fd = context->fd, peer = own_file_fd(&context->peer);

    if (peer < 0) {
        context->has_missed_news = true;
        return;
    }
    if (message->type == PFM_MSG_OVFL && context->full_queue_size &&
        queued(peer, SIOCOUTQ) >= context->full_queue_size)
        return;
    send(peer, message, sizeof *message, MSG_DONTWAIT | MSG_NOSIGNAL);
    /* Only a message makes the kernel raise the signal with the right si_fd. */
    if ((context->flags & PFM_FL_OVFL_NO_MSG) && pfm2_inode_of(fd) == context->inode)
        recv(fd, &(pfarg_msg_t){0}, sizeof *message, MSG_DONTWAIT);
}

void pfm2_empty_queue(struct pfm_context *context, int fd)
{
    pfarg_msg_t message;

    while (recv(fd, &message, sizeof message, MSG_DONTWAIT) > 0)
        continue;
    context->full_queue_size = 0;
}

void pfm2_review_queue(struct pfm_context *context, int fd)
{
    if (context->flags & PFM_FL_OVFL_NO_MSG)
        pfm2_empty_queue(context, fd);
    else if (queued(fd, SIOCINQ) >= QUEUE_LENGTH * (int)sizeof(pfarg_msg_t))
        context->full_queue_size = queued(own_file_fd(&context->peer), SIOCOUTQ);
    else
        context->full_queue_size = 0;
}

bool pfm2_is_abandoned(const struct pfm_context *context)
{
    struct pollfd peer = {.fd = own_file_fd(&context->peer)};

    /* With the library's end closed, only the number that the program last used can tell. */
    if (peer.fd < 0)
        return pfm2_inode_of(context->fd) != context->inode;
    return poll(&peer, 1, 0) > 0 && (peer.revents & POLLHUP);
}
