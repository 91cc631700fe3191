#include "perf/diagnosis.h"

#include "base/error.h"
#include "perf/pmus.h"
#include "platform/files.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* The level only explains a refusal. It never predicts one, since capabilities lift it. */
static int explain_permission(int number, const struct perf_event_attr *attr, bool cpu_wide)
{
    long level = system_file_number("/proc/sys/kernel/perf_event_paranoid", -1);
    int needed = cpu_wide ? 0 : attr->exclude_kernel ? 2 : 1;
    static const char *const forbidden[] = {"counting whole CPUs", "counting in kernel mode",
                                            "perf_event"};

    if (number == EPERM && prctl(PR_GET_SECCOMP) > 0)
        return FAIL(PAPI_EPERM, "a seccomp filter blocks perf_event_open; start the container with "
                                "CAP_PERFMON (docker run --cap-add PERFMON)");
    if (level > needed)
        return FAILF(PAPI_EPERM,
                     "kernel.perf_event_paranoid is %ld, which forbids %s to this user; as root, "
                     "run: sysctl kernel.perf_event_paranoid=%d",
                     level, forbidden[needed], needed);
    return FAIL(PAPI_EPERM, "the kernel denies access: the target belongs to another user, or a "
                            "security policy such as SELinux forbids perf_event");
}

int perf_explain_missing_event(const struct perf_event_attr *attr, bool has_pmu)
{
    if (perf_is_software(attr))
        return FAIL(PAPI_ENOEVNT, "this kernel lacks the event");
    if (!has_pmu)
        return FAIL(PAPI_ENOEVNT,
                    "this machine has no hardware counters; in a VM, turn on its virtual PMU");
    return FAIL(PAPI_ENOEVNT, "the kernel offers no such event on this CPU");
}

static int explain_descriptors(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    return FAILF(PAPI_ECOUNT,
                 "each event needs a file descriptor, and all %llu are in use (RLIMIT_NOFILE); "
                 "raise the limit with ulimit -n",
                 (unsigned long long)limit.rlim_cur);
}

int perf_explain_refusal(int result, const struct perf_event_attr *attr, bool cpu_wide)
{
    switch (-result) {
    case EACCES:
    case EPERM:
        return explain_permission(-result, attr, cpu_wide);
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EINVAL:
    case EOPNOTSUPP:
        return perf_explain_missing_event(attr, perf_has_pmu());
    case EMFILE:
        return explain_descriptors();
    case ENOSYS:
        return FAIL(PAPI_ENOSUPP, "there is no perf_event_open: the kernel lacks "
                                  "CONFIG_PERF_EVENTS, or a sandbox or emulator hides the call");
    case ENOMEM:
        return FAIL_NO_MEMORY();
    case ESRCH:
        return FAIL(PAPI_EINVAL, "the thread to be counted does not exist");
    default:
        return FAILF(PAPI_ESYS, "perf_event_open failed: %s", strerror(-result));
    }
}

int perf_judge_probe(int result, const struct perf_event_attr *attr)
{
    /* A shortage may pass, and is no reason to settle for a poorer backend. */
    if (result == 0 || result == -EMFILE || result == -ENFILE || result == -ENOMEM)
        return PAPI_OK;
    return perf_explain_refusal(result, attr, false);
}
