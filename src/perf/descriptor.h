/*
 * The program may close any descriptor, and then open a file of its own under the same number. So
 * an event's descriptor is used only while the kernel gives the event's id for it. Failures are
 * -errno, and -EBADF for a descriptor that is no longer the event's. Safe in signal handlers.
 */
#ifndef TALLY_PERF_DESCRIPTOR_H
#define TALLY_PERF_DESCRIPTOR_H

#include "base/compiler.h"
#include "platform/perf_abi.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* perf_event_open. Returns the descriptor, which closes on exec, and stores the event's id if
 * asked. */
int perf_fd_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader, uint64_t *id);

/*
 * While this is set, the caller's new events leave the program most of its descriptors. They move
 * above the soft limit if the hard one allows, and are refused with -EMFILE otherwise.
 */
extern HIDDEN THREAD_LOCAL bool perf_fd_spares_program;

bool perf_fd_is(int fd, uint64_t id);
int perf_fd_control(int fd, uint64_t id, unsigned long request, long argument);
void perf_fd_close(int fd, uint64_t id);

#endif
