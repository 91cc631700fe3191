#include "fuzz/support/fuzz.h"

#include "platform/perf_abi.h"

#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <tally.h>
#include <unistd.h>

long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);
int LLVMFuzzerInitialize(int *count, char ***arguments);

extern char __start_forgettable[] __attribute__((weak)), __stop_forgettable[] __attribute__((weak));

/* The sanitizers' channel stays open when the targets' own messages are turned off. */
void broken_promise(const char *file, int line, const char *promise)
{
    char message[512];

    snprintf(message, sizeof message, "ERROR: %s:%d: %s is false", file, line, promise);
    __sanitizer_report_error_summary(message);
    abort();
}

static long open_stand_in(const struct perf_event_attr *wanted, long leader, long flags)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = wanted->disabled,
                                   .read_format = wanted->read_format,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};

    return __real_syscall(SYS_perf_event_open, &attr, 0, -1, leader, flags);
}

/* No made-up event reaches the kernel. Like syscall, this takes more arguments than it is given. */
__attribute__((no_sanitize("address"))) long __wrap_syscall(long number, ...)
{
    va_list list;
    long rest[5];

    va_start(list, number);
    void *first = va_arg(list, void *);
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_perf_event_open)
        return open_stand_in(first, rest[2], rest[3]);
    return __real_syscall(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    const char *root = getenv("TALLY_FS_ROOT");

    (void)count, (void)arguments;
    /* The targets write files there. */
    REQUIRE(root && chdir(root) == 0 && access("is-made-up", F_OK) == 0);
    /* The kernel takes milliseconds over a process's first event and its last. */
    open_stand_in(&(struct perf_event_attr){0}, -1, 0);
    return 0;
}

char *text_of(const uint8_t *bytes, size_t size)
{
    char *text = strndup(size ? (const char *)bytes : "", size);

    REQUIRE(text);
    return text;
}

/* Emptying the file first would make some file systems flush it. */
void write_file(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    REQUIRE(write(fd, bytes, size) == (ssize_t)size && ftruncate(fd, (off_t)size) == 0);
    close(fd);
}

static void *findings[8];
static size_t finding_count;

void *allocate_forgettable(size_t size);

void *allocate_forgettable(size_t size)
{
    REQUIRE(finding_count < sizeof findings / sizeof *findings);
    return findings[finding_count++] = malloc(size);
}

/* It runs over the red zones between the variables too. */
__attribute__((no_sanitize("address"))) void forget_the_machine(void)
{
    for (volatile char *at = __start_forgettable; at != __stop_forgettable; at++)
        *at = 0;
    while (finding_count)
        free(findings[--finding_count]);
}

void start_afresh(void)
{
    PAPI_shutdown();
    REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
}

bool succeeds(int status)
{
    REQUIRE(status >= 0 || (PAPI_strerror(status) && *tally_last_error()));
    return status >= 0;
}

void use_event(int code)
{
    PAPI_event_info_t info;
    long long value;
    int set = PAPI_NULL;

    if (succeeds(PAPI_get_event_info(code, &info)))
        REQUIRE(*info.symbol && memchr(info.postfix, '\0', sizeof info.postfix));
    REQUIRE(PAPI_create_eventset(&set) == PAPI_OK);
    bool is_added = succeeds(PAPI_add_event(set, code));
    REQUIRE(PAPI_num_events(set) == is_added);
    if (is_added && succeeds(PAPI_start(set)))
        succeeds(PAPI_stop(set, &value));
    REQUIRE(PAPI_cleanup_eventset(set) == PAPI_OK && PAPI_destroy_eventset(&set) == PAPI_OK);
}

void use_listed_events(int first, int component, int most)
{
    for (int code = first, step = PAPI_ENUM_FIRST;
         most-- > 0 && PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        use_event(code);
}
