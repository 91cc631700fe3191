/* "PATH=CONTENT" replaces one of the machine's files in /sys and /proc. */
#include "fuzz/support/fuzz.h"

#include "platform/cpu_identity.h"
#include "platform/files.h"
#include "platform/tasks.h"
#include "utils/tally/doctor/doctor.h"

#include <papi.h>
#include <stdlib.h>
#include <string.h>

static void use_name(const char *name)
{
    int code;

    if (succeeds(PAPI_event_name_to_code(name, &code)))
        use_event(code);
}

static void look_at_pmus(void)
{
    char text[200];

    use_listed_events(PAPI_NATIVE_MASK, PAPI_get_component_index("perf_event_uncore"), 4);
    use_name("cpu/mem-loads,edge,umask=0x3/");
    use_name("r11");
    describe_core_types(text, sizeof text);
}

static void look_at_cpus(void)
{
    PAPI_get_hardware_info();
    cpu_identity();
    use_event(PAPI_L1_DCM);
    use_name("sched:sched_switch");
    tasks_check_cpu(1);
    REQUIRE(count_online_cpus() > 0);
    read_setting("/proc/sys/kernel/perf_event_paranoid");
}

/* Only those who read the file are asked, which makes a run ten times as quick. */
static void look_at(const char *path)
{
    if (strstr(path, "event_source"))
        look_at_pmus();
    else if (strstr(path, "powercap"))
        use_listed_events(PAPI_NATIVE_MASK, PAPI_get_component_index("powercap"), 2);
    else if (strstr(path, "net/"))
        use_listed_events(PAPI_NATIVE_MASK, PAPI_get_component_index("net"), 2);
    else
        look_at_cpus();
}

static bool is_in_tree(const char *path)
{
    return (strncmp(path, "sys/", 4) == 0 || strncmp(path, "proc/", 5) == 0) && !strstr(path, "..");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *path = text_of(bytes, size), *equals = strchr(path, '='), before[4096];

    if (equals)
        *equals = '\0';
    if (equals && is_in_tree(path) && file_read(path, before, sizeof before)) {
        size_t skipped = strlen(path) + 1;
        write_file(path, bytes + skipped, size - skipped);
        forget_the_machine();
        start_afresh();
        look_at(path);
        PAPI_shutdown();
        write_file(path, before, strlen(before));
    }
    free(path);
    return 0;
}
