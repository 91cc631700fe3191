#!/usr/bin/env bash
# Tests tally stat -p where pidfd_open fails, as it does before Linux 5.3.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

PAGES=2000

# stage PAGES HOW COMMAND...: runs the command without pidfd_open, with the id of a new process as
# its last argument. That process touches the pages once it has read a byte from stdin, and ends.
# HOW is "reaped", or "zombie" if nobody waits for it, or "headless" if its first thread ends first.
read -ra compiler < <(sed -n 's/^CC := //p' "$build/Makefile")
build_stage() { "${compiler[@]}" -pthread -I"$here/../../../../src" -x c - -o "$scratch/stage"; } <<'C'
#include "platform/pidfd.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static long pages;

static void *touch(void *delay_us)
{
    long page = sysconf(_SC_PAGESIZE), size = pages * page;
    char *memory = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    usleep((long)delay_us);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (long offset = 0; offset < size; offset += page)
        ((volatile char *)memory)[offset] = 1;
    _exit(0);
}

int main(int argc, char **argv)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    char id[16], byte;
    pthread_t thread;
    int status, is_reaped = strcmp(argv[2], "reaped") == 0;

    pages = atol(argv[1]);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) != 0)
        return 77;
    pid_t target = fork();
    if (target == 0) {
        if (read(0, &byte, 1) != 1)
            return 1;
        if (strcmp(argv[2], "headless") != 0)
            touch(0);
        pthread_create(&thread, 0, touch, (void *)300000);
        syscall(SYS_exit, 0);
    }
    snprintf(id, sizeof id, "%d", target);
    memmove(argv + 2, argv + 3, (argc - 3) * sizeof *argv);
    argv[argc - 1] = id;
    pid_t command = fork();
    if (command == 0)
        return execvp(argv[2], argv + 2);
    if (is_reaped)
        waitpid(target, 0, 0);
    waitpid(command, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
C

# counts_to_the_end HOW: the process goes on once the first interval shows that counting has begun.
counts_to_the_end() {
    need_perf_event
    [[ -x $scratch/stage ]] || build_stage || fail "cannot compile the stage"
    local counts=$scratch/$1.csv began=$SECONDS status=0
    { while [[ ! -s $counts ]] && ((SECONDS - began < 20)); do sleep 0.01; done; echo; } |
        "$scratch/stage" $PAGES "$1" timeout 20 tally stat -o "$counts" --csv -e page-faults -I 10 -p ||
        status=$?
    case $status in
    0) ;;
    77) skip "there are no seccomp filters" ;;
    124) fail "tally did not see the process end" ;;
    *) fail "tally failed" ;;
    esac
    expect_between faults "$(awk -F, '$6 == "page-faults" { sum += $7 } END { print sum }' "$counts")" \
        $PAGES $((PAGES + 400))
}

a_process_is_counted_to_its_end() { counts_to_the_end reaped; }
a_zombie_has_ended() { counts_to_the_end zombie; }
a_process_outlives_its_first_thread() { counts_to_the_end headless; }

run_checks a_process_is_counted_to_its_end a_zombie_has_ended a_process_outlives_its_first_thread
