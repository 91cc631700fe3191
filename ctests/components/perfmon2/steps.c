#include "steps.h"

#include "base/thread_id.h"

#include <dirent.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/wait.h>

int new_context(uint32_t flags)
{
    need_events();
    int fd = pfm_create_context(&(pfarg_ctx_t){.ctx_flags = flags}, NULL, NULL, 0);
    CHECK_AT_LEAST(fd, 0);
    return fd;
}

void program(int fd, int set, int number, uint64_t select)
{
    pfarg_pmc_t pmc = {.reg_num = number, .reg_set = set, .reg_value = select};
    pfarg_pmd_t pmd = {.reg_num = number, .reg_set = set};

    CHECK_OK(pfm_write_pmcs(fd, &pmc, 1));
    CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
}

pfarg_pmd_t periodic(int number, uint64_t period, uint32_t flags)
{
    return (pfarg_pmd_t){.reg_num = number,
                         .reg_flags = flags,
                         .reg_value = -period,
                         .reg_long_reset = -period,
                         .reg_short_reset = -period};
}

int load_onto(int fd, int target)
{
    return pfm_load_context(fd, &(pfarg_load_t){.load_pid = target});
}

void start_on_self(int fd)
{
    CHECK_OK(load_onto(fd, current_tid()));
    CHECK_OK(pfm_self_start(fd));
}

int count_own_faults(uint32_t flags)
{
    int fd = new_context(flags);

    program(fd, 0, FIRST, FAULT_SELECT);
    start_on_self(fd);
    return fd;
}

long long value_of(int fd, int set, int number)
{
    pfarg_pmd_t pmd = {.reg_num = number, .reg_set = set};

    CHECK_OK(pfm_read_pmds(fd, &pmd, 1));
    return (long long)pmd.reg_value;
}

pfarg_setinfo_t info_of(int fd, int set)
{
    pfarg_setinfo_t info = {.set_id = set};

    CHECK_OK(pfm_getinfo_evtsets(fd, &info, 1));
    return info;
}

pfarg_msg_t next_message(int fd)
{
    pfarg_msg_t message;

    CHECK_EQ(read(fd, &message, sizeof message), sizeof message);
    return message;
}

bool has_message(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) == 1;
}

pid_t stopped_child(void (*work)(long long), long long amount)
{
    pid_t child = fork();

    if (child == 0) {
        raise(SIGSTOP);
        work(amount);
        _exit(0);
    }
    CHECK_EQ(waitpid(child, NULL, WUNTRACED), child);
    return child;
}

void reap(pid_t child)
{
    int status;

    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

static void pin(pid_t process, int cpu)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    CHECK_OK(sched_setaffinity(process, sizeof only, &only));
}

void run_apart(pid_t child)
{
    cpu_set_t allowed;

    CHECK_OK(sched_getaffinity(0, sizeof allowed, &allowed));
    for (int cpu = 0, found = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            pin(found++ ? child : 0, cpu);
}

void measure_child(int fd, pid_t child)
{
    run_apart(child);
    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    kill(child, SIGCONT);
    CHECK_EQ(next_message(fd).type, PFM_MSG_END);
    reap(child);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;

    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

int count_threads(void)
{
    return count_entries("/proc/self/task");
}

int count_resources(void)
{
    int count = count_entries("/proc/self/fd") + count_threads() + count_event_mappings();
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[512];

    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "memfd:") != NULL;
    fclose(maps);
    return count;
}

void await_resources(int count)
{
    while (count_resources() > count)
        usleep(1000);
    CHECK_EQ(count_resources(), count);
}
