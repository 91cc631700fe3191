/* The checks of tally doctor. Each tries the operation itself, and reads a sysctl only to explain
 * the result: capabilities and security policies can overrule any setting. */
#include "build_config.h"
#include "doctor.h"
#include "platform/arch.h"
#include "utils/common/events.h"
#include "utils/common/json_output.h"
#include "utils/common/program.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define RDPMC_SWITCH PMU_FOLDER "/cpu/rdpmc"
#define HYBRID_RDPMC_SWITCH PMU_FOLDER "/cpu_core/rdpmc"
#define SOFTWARE_EVENT "perf::TASK-CLOCK"
#define SECCOMP_REMEDY                                                                             \
    "docker run --cap-add PERFMON, or allow perf_event_open in the seccomp profile (systemd: "     \
    "SystemCallFilter=perf_event_open)"

/* Limits are judged against a program with a thread on each CPU, each with a set of this size. */
enum { EVENTS_PER_SET = 8, OTHER_DESCRIPTORS = 16, AMPLE_DESCRIPTORS = 65536 };

enum status { OK, NOTE, LIMIT, PROBLEM };

struct examination {
    json_t *findings;
    const char *topic;
    const PAPI_component_info_t *backend; /* NULL if the library did not start */
    char refusal[PAPI_HUGE_STR_LEN];      /* why perf_event is not in use */
    bool uses_perf_event, is_refused, has_pmu;
    long cpus;
};

__attribute__((format(printf, 3, 4))) static void find(struct examination *exam, enum status status,
                                                       const char *format, ...)
{
    static const char *const names[] = {"ok", "note", "limit", "problem"};
    char text[2 * PAPI_HUGE_STR_LEN];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_push(exam->findings,
              JSON_MEMBERS({"topic", json_text(exam->topic)}, {"status", json_text(names[status])},
                           {"finding", json_text(text)}, {"remedy", json_null()}));
}

/* Gives the latest finding its remedy. */
__attribute__((format(printf, 2, 3))) static void advise(struct examination *exam,
                                                         const char *format, ...)
{
    char text[PAPI_HUGE_STR_LEN];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_put(json_array_get(exam->findings, json_array_size(exam->findings) - 1), "remedy",
             json_text(text));
}

static bool is_seccomp_to_blame(const struct examination *exam)
{
    return exam->is_refused && strstr(exam->refusal, "seccomp");
}

static void advise_on_refusal(struct examination *exam)
{
    if (is_seccomp_to_blame(exam))
        advise(exam, SECCOMP_REMEDY);
    else if (strstr(exam->refusal, "PAPI_DISABLE_COMPONENTS"))
        advise(exam, "unset PAPI_DISABLE_COMPONENTS");
    else if (!exam->is_refused && getenv("TALLY_BACKEND"))
        advise(exam, "unset TALLY_BACKEND");
    else if (!exam->is_refused)
        advise(exam, "build Tally with the perf_event component");
    else if (read_setting(PARANOID) > 2)
        advise(exam, "sudo sysctl kernel.perf_event_paranoid=2");
    else
        advise(exam, "use a kernel with CONFIG_PERF_EVENTS=y, and allow perf_event in the "
                     "sandbox or security policy");
}

static void check_backend(struct examination *exam)
{
    int status = PAPI_library_init(PAPI_VER_CURRENT);

    if (status < 0) {
        snprintf(exam->refusal, sizeof exam->refusal, "%s", failure_cause(status));
    } else {
        int index = PAPI_get_component_index("perf_event");
        const PAPI_component_info_t *perf = index < 0 ? NULL : PAPI_get_component_info(index);
        snprintf(exam->refusal, sizeof exam->refusal, "%s",
                 perf ? perf->disabled_reason : "this build lacks it");
        status = perf ? perf->disabled : PAPI_ENOCMP;
        exam->backend = PAPI_get_component_info(0);
    }
    exam->uses_perf_event = status == PAPI_OK;
    exam->is_refused = status != PAPI_OK && status != PAPI_ECMP_DISABLED && status != PAPI_ENOCMP;
    if (exam->uses_perf_event) {
        find(exam, OK, "perf_event, since the kernel lets this user call perf_event_open");
        return;
    }
    if (!exam->backend)
        find(exam, PROBLEM, "none, since the library cannot start: %s", exam->refusal);
    else if (exam->backend->disabled)
        find(exam, PROBLEM, "none, since %s is off: %s", exam->backend->name,
             exam->backend->disabled_reason);
    else
        find(exam, PROBLEM, "%s, which has no hardware events. perf_event is off: %s",
             exam->backend->name, exam->refusal);
    advise_on_refusal(exam);
}

static bool can_try(struct examination *exam)
{
    if (!exam->uses_perf_event)
        find(exam, NOTE, "not tried, since perf_event is not in use");
    return exam->uses_perf_event;
}

static void check_pmu(struct examination *exam)
{
    if (!can_try(exam))
        return;
    struct trial trial = try_counting("perf::INSTRUCTIONS", TRY_OWN_THREAD);
    exam->has_pmu = trial.has_counted;
    if (exam->has_pmu) {
        find(exam, OK, "hardware events count, up to %d at once", exam->backend->num_cntrs);
        return;
    }
    if (trial.status != PAPI_OK && trial.status != PAPI_ENOEVNT) {
        find(exam, PROBLEM, "instructions cannot be counted: %s", trial.cause);
        return;
    }
    const char *symptom = trial.status == PAPI_OK ? "the instruction counter opens but stays at 0"
                                                  : "there are no hardware counters";
    const struct hypervisor *hypervisor = find_hypervisor();
    if (hypervisor) {
        find(exam, PROBLEM, "%s in this VM under %s", symptom, hypervisor->name);
        advise(exam, "%s", hypervisor->remedy);
    } else {
        find(exam, PROBLEM, "%s, and there is no sign of a VM", symptom);
        advise(exam, "see why with: sudo dmesg | grep -iE 'pmu|perf'; a new CPU needs a newer "
                     "kernel, and firmware can reserve the counters");
    }
}

static void check_reach(struct examination *exam, enum trial_reach reach, long highest_level)
{
    long level = read_setting(PARANOID);
    enum status if_barred = reach == TRY_OWN_THREAD ? PROBLEM : LIMIT;
    char setting[64] = "kernel.perf_event_paranoid is unknown";

    if (!exam->is_refused && !can_try(exam))
        return;
    if (level != UNKNOWN_SETTING)
        snprintf(setting, sizeof setting, "kernel.perf_event_paranoid is %ld", level);
    struct trial trial = {.status = PAPI_EPERM, .cause = "perf_event is off"};
    if (!exam->is_refused)
        trial = try_counting(SOFTWARE_EVENT, reach);
    if (trial.status == PAPI_OK) {
        find(exam, OK, "allowed; %s%s", setting,
             level > highest_level ? ", but this user is privileged" : "");
    } else if (level > highest_level && trial.status != PAPI_ECOUNT) {
        find(exam, if_barred, "forbidden: %s, and this needs %ld or less", setting, highest_level);
        advise(exam, "sudo sysctl kernel.perf_event_paranoid=%ld", highest_level);
    } else {
        find(exam, if_barred, "refused, though %s: %s", setting, trial.cause);
        if (exam->is_refused)
            advise_on_refusal(exam);
    }
}

static void check_own_threads(struct examination *exam)
{
    check_reach(exam, TRY_OWN_THREAD, 2);
}

static void check_kernel_mode(struct examination *exam)
{
    check_reach(exam, TRY_KERNEL_MODE, 1);
}

static void check_whole_cpus(struct examination *exam)
{
    check_reach(exam, TRY_WHOLE_CPU, 0);
}

static void check_seccomp(struct examination *exam)
{
    if (is_seccomp_to_blame(exam)) {
        find(exam, PROBLEM, "a filter blocks perf_event_open");
        advise(exam, SECCOMP_REMEDY);
    } else if (read_own_status("Seccomp", 10) != SECCOMP_MODE_FILTER) {
        find(exam, OK, "there is no filter");
    } else if (exam->uses_perf_event) {
        find(exam, OK, "there is a filter, but it lets perf_event_open through");
    } else {
        find(exam, NOTE, "there is a filter, which may block perf_event_open too");
        advise(exam, SECCOMP_REMEDY);
    }
}

static void check_watchdog(struct examination *exam)
{
    if (read_setting("/proc/sys/kernel/nmi_watchdog") <= 0) {
        find(exam, OK, "it is off, and holds no counter");
        return;
    }
    find(exam, LIMIT, "it is on, and may hold a counter, so that a full set does not fit");
    advise(exam, "sudo sysctl kernel.nmi_watchdog=0");
}

static void check_fast_reads(struct examination *exam)
{
    char core_types[PAPI_HUGE_STR_LEN];

    if (exam->has_pmu && exam->backend->fast_counter_read) {
        find(exam, OK, "counters are read with no system call");
    } else if (describe_core_types(core_types, sizeof core_types) > 1 &&
               !ARCH_READS_HYBRID_COUNTERS) {
        find(exam, NOTE, "each read is a system call, as on all hybrid CPUs but Intel's");
    } else if (read_setting("/proc/sys/kernel/perf_user_access") == 0) {
        find(exam, LIMIT, "each read is a system call: kernel.perf_user_access is 0");
        advise(exam, "sudo sysctl kernel.perf_user_access=1");
    } else if (read_setting(RDPMC_SWITCH) == 0 || read_setting(HYBRID_RDPMC_SWITCH) == 0) {
        find(exam, LIMIT, "each read is a system call: rdpmc is turned off");
        advise(exam, "echo 1 | sudo tee %s",
               read_setting(RDPMC_SWITCH) == 0 ? RDPMC_SWITCH : HYBRID_RDPMC_SWITCH);
    } else if (exam->has_pmu) {
        find(exam, LIMIT, "each read is a system call: the kernel offers no other way");
        advise(exam, "check locked-memory below; arm64 also needs Linux 5.17 or later");
    } else {
        find(exam, NOTE, "they need hardware counters");
    }
}

static void check_descriptors(struct examination *exam)
{
    unsigned long long needed = (unsigned long long)exam->cpus * EVENTS_PER_SET + OTHER_DESCRIPTORS;
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    enum status status = limit.rlim_cur >= needed          ? OK
                         : limit.rlim_cur > EVENTS_PER_SET ? LIMIT
                                                           : PROBLEM;
    find(exam, status, "the limit is %llu; %d events on each of %ld CPUs need about %llu",
         (unsigned long long)limit.rlim_cur, EVENTS_PER_SET, exam->cpus, needed);
    if (status == OK)
        return;
    /* A limit for the whole login must leave room for other programs too. */
    unsigned long long ample = needed > AMPLE_DESCRIPTORS ? needed : AMPLE_DESCRIPTORS;
    if (limit.rlim_max >= needed)
        advise(exam, "ulimit -n %llu", needed);
    else
        advise(exam,
               "add 'USER - nofile %llu' to /etc/security/limits.conf and log in again, or "
               "use docker run --ulimit nofile=%llu",
               ample, ample);
}

static void check_locked_memory(struct examination *exam)
{
    long per_cpu_kib = read_setting("/proc/sys/kernel/perf_event_mlock_kb");
    long set_kib = EVENTS_PER_SET * sysconf(_SC_PAGESIZE) / 1024;
    struct rlimit limit = {0};

    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (limit.rlim_cur == RLIM_INFINITY || read_setting(PARANOID) == -1 ||
        (read_own_status("CapEff", 16) >> CAP_IPC_LOCK & 1)) {
        find(exam, OK, "no limit applies to this user");
        return;
    }
    if (per_cpu_kib < 0 || per_cpu_kib > INT_MAX) {
        find(exam, NOTE, "kernel.perf_event_mlock_kb is unknown");
        return;
    }
    long allowed = per_cpu_kib * exam->cpus + (long)(limit.rlim_cur / 1024);
    long needed = set_kib * exam->cpus;
    find(exam, allowed >= needed ? OK : LIMIT,
         "%ld KiB may be mapped; fast reads of %d events on each of %ld CPUs need %ld KiB", allowed,
         EVENTS_PER_SET, exam->cpus, needed);
    if (allowed < needed)
        advise(exam, "sudo sysctl kernel.perf_event_mlock_kb=%ld", set_kib);
}

static void check_tracefs(struct examination *exam)
{
    if (!can_try(exam))
        return;
    struct trial trial = try_counting("sched:sched_switch", TRY_OWN_THREAD);
    int error = folder_error("/sys/kernel/tracing/events");
    if (trial.status == PAPI_OK) {
        find(exam, OK, "tracepoints can be counted");
    } else if (error == EACCES) {
        find(exam, LIMIT, "no tracepoints: this user may not read /sys/kernel/tracing");
        advise(exam, "sudo mount -o remount,mode=750,gid=%u /sys/kernel/tracing", getgid());
    } else if (error && folder_error("/sys/kernel/debug/tracing/events")) {
        find(exam, LIMIT, "no tracepoints: tracefs is not mounted");
        advise(exam, "sudo mount -t tracefs tracefs /sys/kernel/tracing");
    } else {
        find(exam, LIMIT, "tracefs is readable, but sched:sched_switch fails: %s", trial.cause);
    }
}

static void check_core_types(struct examination *exam)
{
    char core_types[PAPI_HUGE_STR_LEN];

    if (describe_core_types(core_types, sizeof core_types) <= 1) {
        find(exam, OK, "the kernel shows no more than one type of core");
        return;
    }
    find(exam, NOTE, "each type of core has its own PMU and events: %s", core_types);
    advise(exam, "for counts that compare between runs, keep to one type: taskset -c CPUS PROGRAM");
}

static void check_presets(struct examination *exam)
{
    int total = 0, available = 0, estimates = 0;
    struct event event;

    if (!exam->backend) {
        find(exam, NOTE, "not tried, since the library cannot start");
        return;
    }
    for (struct event_walk walk = walk_presets(); walk_on(&walk); total++) {
        inspect_event(walk.code, TEST_BY_OPENING, &event);
        available += event.is_available;
        estimates += event.is_estimate;
    }
    find(exam, available > estimates ? OK : LIMIT,
         "%d of %d are available, %d of them as estimates", available, total, estimates);
    if (available == estimates)
        advise(exam, "mend the problems above; papi_avail -e NAME says why a preset is missing");
}

/* A build with all optional libraries gives no finding. */
static void check_build(struct examination *exam)
{
    if (!BUILT_WITH_LIBPFM) {
        find(exam, LIMIT, LACKS_LIBPFM);
        advise(exam, "use presets, perf's names or raw codes, or build Tally with libpfm4");
    }
    if (!BUILT_WITH_HWLOC) {
        find(exam, LIMIT, LACKS_HWLOC);
        advise(exam, "build Tally with hwloc");
    }
    if (!BUILT_WITH_LIBDW) {
        find(exam, LIMIT, LACKS_LIBDW);
        advise(exam, "read recordings with perf report, or build Tally with libdw");
    }
    if (!BUILT_WITH_LIBIBERTY) {
        find(exam, LIMIT, LACKS_LIBIBERTY);
        advise(exam, "pipe tally report through c++filt, or build Tally with libiberty");
    }
}

json_t *examine_machine(void)
{
    /* Later checks use what the first two found. */
    static const struct {
        const char *topic;
        void (*check)(struct examination *exam);
    } checks[] = {
        {"backend", check_backend},         {"pmu", check_pmu},
        {"own-threads", check_own_threads}, {"kernel-mode", check_kernel_mode},
        {"whole-cpus", check_whole_cpus},   {"seccomp", check_seccomp},
        {"nmi-watchdog", check_watchdog},   {"fast-reads", check_fast_reads},
        {"descriptors", check_descriptors}, {"locked-memory", check_locked_memory},
        {"tracefs", check_tracefs},         {"hybrid", check_core_types},
        {"presets", check_presets},         {"build", check_build},
    };
    struct examination exam = {.findings = json_array(), .cpus = count_online_cpus()};

    for (int i = 0; i < LENGTH_OF(checks); i++) {
        exam.topic = checks[i].topic;
        checks[i].check(&exam);
    }
    return exam.findings;
}
