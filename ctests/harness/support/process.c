#include "support/test.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define EVENT_FILE "anon_inode:[perf_event]"

int list_event_descriptors(int *fds, int capacity)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char target[64] = "";
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) < 0 ||
            strcmp(target, EVENT_FILE) != 0)
            continue;
        if (count < capacity)
            fds[count] = (int)strtol(entry->d_name, NULL, 10);
        count++;
    }
    closedir(folder);
    return count;
}

int count_event_descriptors(void)
{
    return list_event_descriptors(NULL, 0);
}

int count_event_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[512];
    int count = 0;

    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        count += strstr(line, EVENT_FILE) != NULL;
    fclose(maps);
    return count;
}

void leave_descriptors(int count)
{
    struct rlimit limit;
    int end = 0;

    while (fcntl(end, F_GETFD) >= 0 || count-- > 0)
        end++;
    CHECK_OK(getrlimit(RLIMIT_NOFILE, &limit));
    limit.rlim_cur = end;
    CHECK_OK(setrlimit(RLIMIT_NOFILE, &limit));
}

void restore_descriptor_limit(void)
{
    struct rlimit limit;

    CHECK_OK(getrlimit(RLIMIT_NOFILE, &limit));
    limit.rlim_cur = limit.rlim_max;
    CHECK_OK(setrlimit(RLIMIT_NOFILE, &limit));
}

void become_unprivileged(void)
{
    enum { NOBODY = 65534 };

    if (geteuid() == 0 && (setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        SKIP("there is no other user to become");
    /* Otherwise /proc/self stays root's. */
    prctl(PR_SET_DUMPABLE, 1);
}

void deny_system_call(int number, int error)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {LENGTH(steps), steps};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        SKIP("no seccomp filter can be installed here");
}

void capture_stderr(void)
{
    int file = memfd_create("stderr", 0);

    CHECK_EQ(dup2(file, STDERR_FILENO), STDERR_FILENO);
    close(file);
}

const char *captured_stderr(void)
{
    static char text[8192];
    ssize_t length = pread(STDERR_FILENO, text, sizeof text - 1, 0);

    CHECK(length >= 0);
    text[length] = '\0';
    return text;
}

int count_occurrences(const char *text, const char *part)
{
    int count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

struct thread_job {
    void (*body)(void *);
    void *argument;
};

static void *run_job(void *pointer)
{
    struct thread_job job = *(struct thread_job *)pointer;

    free(pointer);
    job.body(job.argument);
    return NULL;
}

pthread_t start_thread(void (*body)(void *), void *argument)
{
    struct thread_job *job = malloc(sizeof *job);
    pthread_t thread;

    CHECK(job);
    *job = (struct thread_job){body, argument};
    CHECK_OK(pthread_create(&thread, NULL, run_job, job));
    return thread;
}

void join_thread(pthread_t thread)
{
    CHECK_OK(pthread_join(thread, NULL));
}

void run_in_thread(void (*body)(void *), void *argument)
{
    join_thread(start_thread(body, argument));
}

void run_in_fork(void (*body)(void *), void *argument)
{
    enum { REACHED_END = 42 };
    int status;
    pid_t child = fork();

    if (child == 0) {
        body(argument);
        _exit(REACHED_END);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(WIFSIGNALED(status) ? WTERMSIG(status) : 0, 0);
    CHECK_EQ(WEXITSTATUS(status), REACHED_END);
}
