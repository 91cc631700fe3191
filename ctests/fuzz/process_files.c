/* The input stands for each file of /proc/PID: stat, status, schedstat, io and a line of maps. */
#include "fuzz/support/fuzz.h"

#include "../../utils/preload/maps_line.h"
#include "base/text.h"
#include "components/perfctr/lib/target.h"
#include "platform/own_reads.h"
#include "platform/task_usage.h"

#include <stdlib.h>
#include <unistd.h>

bool __wrap_file_read(const char *path, char *buffer, size_t size);
long __wrap_own_read_from_start(int fd, void *buffer, size_t size, struct read_totals *before);

static char *content;

bool __wrap_file_read(const char *path, char *buffer, size_t size)
{
    (void)path;
    text_copy(buffer, size, content);
    return true;
}

long __wrap_own_read_from_start(int fd, void *buffer, size_t size, struct read_totals *before)
{
    (void)fd;
    *before = (struct read_totals){1, 100};
    size = strnlen(content, size);
    memcpy(buffer, content, size);
    return (long)size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint64_t usage[USAGE_KINDS];
    struct pctr_target target;
    struct tally_record record;
    PAPI_dmem_info_t memory;
    struct task task;
    int code;

    content = text_of(bytes, size);
    start_afresh();
    task_init(&task, getppid());
    usage_of_task(&task, ~0U, usage);
    REQUIRE(PAPI_get_dmem_info(&memory) == PAPI_OK);
    if (PAPI_event_name_to_code("io:::rchar", &code) == PAPI_OK)
        use_event(code);
    if (pctr_target_init(&target, getppid()) == 0 && pctr_target_is_alive(&target))
        pctr_target_is_ptrace_stopped(&target);
    if (parse_code_mapping(content, &record))
        REQUIRE(strlen(record.as.mapping.path) > 0);
    free(content);
    return 0;
}
