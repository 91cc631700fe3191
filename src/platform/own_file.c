#include "platform/own_file.h"

#include "platform/arch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * The inode is not enough: the program may open the same file, and all eventfds share one. So the
 * open file is marked with a signal that no program would choose. Without O_ASYNC it is never sent.
 */
enum { MARK = SIGTRAP };

static bool identify(int fd, struct own_file *file)
{
    int saved_errno = errno;
    struct stat status = {0};
    bool is_open = fstat(fd, &status) == 0;

    *file = (struct own_file){fd, status.st_dev, status.st_ino};
    errno = saved_errno;
    return is_open;
}

struct own_file own_file_adopt(int fd)
{
    struct own_file file = {.fd = -1};

    if (fd >= 0) {
        identify(fd, &file);
        arch_syscall(SYS_fcntl, fd, F_SETSIG, MARK);
    }
    return file;
}

int own_file_fd(const struct own_file *file)
{
    struct own_file found;

    return file->fd >= 0 && arch_syscall(SYS_fcntl, file->fd, F_GETSIG, 0) == MARK &&
                   identify(file->fd, &found) && found.device == file->device &&
                   found.inode == file->inode
               ? file->fd
               : -1;
}

void own_file_close(struct own_file *file)
{
    if (own_file_fd(file) >= 0)
        arch_syscall(SYS_close, file->fd, 0, 0);
    file->fd = -1;
}

int own_socket_pair(int type, int ends[2])
{
    if (socketpair(AF_UNIX, type, 0, ends) != 0)
        return -1;
    for (int i = 0; i < 2; i++) {
        int moved = ends[i] > STDERR_FILENO
                        ? -1
                        : fcntl(ends[i], type & SOCK_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD,
                                STDERR_FILENO + 1);
        if (moved >= 0) {
            close(ends[i]);
            ends[i] = moved;
        }
    }
    return 0;
}
