#include "regions/job.h"

#include "base/launchers.h"
#include "base/text.h"
#include "platform/clock.h"
#include "platform/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ANCESTORS = 16 };

BULKY struct job job;

/* These name an allocation, in which one launch may follow another. */
static const char *const schedulers[][2] = {
    {"slurm", "SLURM_JOB_ID"}, {"pbs", "PBS_JOBID"}, {"lsf", "LSB_JOBID"}};

/* Apart from the job, whose pages only programs with regions touch. */
static int64_t loaded_ns;

__attribute__((constructor)) static void note_loading(void)
{
    loaded_ns = clock_ns(CLOCK_REALTIME);
}

static long number_in(const char *variable)
{
    char buffer[16], *end;
    const char *text = environment_text(variable, buffer, sizeof buffer);
    long number = text ? strtol(text, &end, 10) : -1;

    return number >= 0 && number <= INT_MAX && !*end ? number : -1;
}

/* Other bytes are spelt out, since Flux's ids begin with one that is not ASCII. */
static void add_to_key(const char *label, const char *value)
{
    char piece[4];

    text_append(job.key, sizeof job.key, *job.key && *label ? "-" : "");
    text_append(job.key, sizeof job.key, label);
    text_append(job.key, sizeof job.key, *label && *value ? "-" : "");
    for (; *value; value++) {
        bool is_plain = (text_lower(*value) >= 'a' && text_lower(*value) <= 'z') ||
                        (*value >= '0' && *value <= '9') || strchr("._-", *value);
        snprintf(piece, sizeof piece, *value & 0x80 ? "%02x" : "%c",
                 is_plain || *value & 0x80 ? (unsigned char)*value : '_');
        text_append(job.key, sizeof job.key, piece);
    }
}

static bool add_variable(const char *label, const char *variable)
{
    char buffer[64];
    const char *value = variable ? environment_text(variable, buffer, sizeof buffer) : NULL;

    if (value)
        add_to_key(label, value);
    return value;
}

struct process {
    pid_t pid, parent, group;
    int64_t start_ns; /* rounded down to a tick */
    bool is_tally;
};

/* Its pid is 0 if /proc does not show it. */
static struct process process_of(pid_t pid)
{
    enum { PARENT = 4, GROUP = 5, START = 22 };
    struct process process = {0};
    char path[32], text[1024];

    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    const char *at = pid > 0 && file_read(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    for (int field = 3; at && (at = strchr(at + 1, ' ')) && field <= START; field++) {
        long long value = strtoll(at, NULL, 10);
        process.parent = field == PARENT ? (pid_t)value : process.parent;
        process.group = field == GROUP ? (pid_t)value : process.group;
        if (field != START)
            continue;
        process.pid = pid;
        process.is_tally = strstr(text, " (tally) ");
        process.start_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME) +
                           rescale(value, NS_PER_SECOND, sysconf(_SC_CLK_TCK));
    }
    return process;
}

/* With blanks between the arguments. */
static void read_command(pid_t pid, char *command, size_t size)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)pid);
    memset(command, 0, size);
    file_read(path, command, size);
    char *end = command + size - 1;
    while (end > command && !*end)
        end--;
    for (char *at = command; at < end; at++)
        *at = *at ? *at : ' ';
}

/* MPICH's launcher puts no id in the environment. Its proxy on each host calls back to one port. */
static bool add_hydras_port(struct process process)
{
    char command[1024], *port = NULL;

    for (int i = 0; i < MAX_ANCESTORS && !port && (process = process_of(process.parent)).pid; i++) {
        read_command(process.pid, command, sizeof command);
        port = strstr(command, "--control-port ");
    }
    if (!port)
        return false;
    port += strlen("--control-port ");
    add_to_key("mpich", strsep(&port, " "));
    return true;
}

/* Returns whether the key names one launch. */
static bool ask_launchers(struct process self)
{
    bool has_id = add_variable("", "TALLY_JOB");

    job.rank = job.size = -1;
    for (int i = 0; i < LENGTH_OF(schedulers) && !has_id; i++)
        add_variable(schedulers[i][0], schedulers[i][1]);
    if (!has_id)
        add_variable("restart", "SLURM_RESTART_COUNT");
    for (const struct launcher *one = launchers; one < launchers + LENGTH_OF(launchers); one++) {
        bool is_here = number_in(one->rank) >= 0;
        if (is_here && job.rank < 0) {
            job.rank = number_in(one->rank);
            job.size = number_in(one->size);
        }
        if (!has_id && job.rank >= 0)
            has_id = one->ids[0] ? add_variable(one->label, one->ids[0]) ||
                                       add_variable(one->label, one->ids[1])
                                 : is_here && add_hydras_port(self);
    }
    return has_id;
}

static bool look_for_library(char *line, void *is_found)
{
    return !(*(bool *)is_found = strstr(line, "/libpapi.so"));
}

static bool has_shared_library(pid_t pid)
{
    char path[32];
    bool is_found = false;

    snprintf(path, sizeof path, "/proc/%d/maps", (int)pid);
    file_visit_lines(path, look_for_library, &is_found);
    return is_found;
}

/* By the shared library or, for a static program, by being the same program. */
static bool may_have_regions(pid_t pid)
{
    struct stat own, other;
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/exe", (int)pid);
    return has_shared_library(pid) ||
           (stat(path, &other) == 0 && stat("/proc/self/exe", &own) == 0 &&
            own.st_ino == other.st_ino && own.st_dev == other.st_dev &&
            !has_shared_library(getpid()));
}

/* A pid and its start outlast an exec, and need nothing put in the program's environment. */
static struct process first_of_family(struct process process)
{
    struct process first = process;

    for (int i = 0; i < MAX_ANCESTORS && (process = process_of(process.parent)).pid &&
                    process.group == first.group;
         i++)
        if (!process.is_tally && may_have_regions(process.pid))
            first = process;
    return first;
}

void job_identify(void)
{
    const int64_t tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    struct process self = process_of(getpid());
    char known[JOB_NAME_SIZE], numbers[32];
    struct tm local;

    job.loaded_ns = loaded_ns;
    if (!self.pid)
        self = (struct process){getpid(), .group = getpgrp(), .start_ns = loaded_ns};
    gethostname(job.host, sizeof job.host - 1);
    read_command(self.pid, job.command, sizeof job.command);
    struct process first = first_of_family(self), leader = process_of(self.group);
    strftime(job.date, sizeof job.date, "%Y%m%d-%H%M%S",
             localtime_r(&(time_t){(time_t)(first.start_ns / NS_PER_SECOND)}, &local));
    snprintf(job.tree, sizeof job.tree, "%s-%d", job.date, (int)first.pid);

    /* A launcher gives each rank a process group, in which a script may run several programs. */
    bool names_launch = ask_launchers(self);
    job.start_ns = names_launch && leader.pid             ? leader.start_ns
                   : first.start_ns + tick_ns < loaded_ns ? first.start_ns + tick_ns
                                                          : loaded_ns;
    job.is_named = names_launch || (*job.key && job.rank >= 0);
    if (job.is_named)
        return;
    TEXT_COPY(known, job.key);
    *job.key = '\0';
    snprintf(numbers, sizeof numbers, "%ld", job.rank >= 0 ? job.size : (long)self.group);
    add_to_key("", UNNAMED_PREFIX);
    add_to_key("", job.rank >= 0 ? "ranks" : job.host);
    add_to_key(numbers, known);
}
