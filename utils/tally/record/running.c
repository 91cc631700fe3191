/* Makes up the records of what was there before sampling began, from /proc. Their time is 0. */
#include "record.h"

#include "utils/preload/maps_line.h"
#include "utils/tally/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROC_PATH_SIZE = 64, LINE_SIZE = 256 };

static struct tally_record record_of(enum tally_record_kind kind, pid_t pid, pid_t tid)
{
    return (struct tally_record){
        .size = sizeof(struct tally_record), .kind = kind, .pid = pid, .tid = tid, .cpu = -1};
}

static void deliver(const struct tally_record *record, tally_format *format, void *context)
{
    format(context, &record, 1);
}

static void describe_thread(pid_t pid, pid_t tid, tally_format *format, void *context)
{
    struct tally_record record = record_of(TALLY_RECORD_NAME, pid, tid);
    char *name = task_file(tid, "comm");

    record.as.name.text = name;
    if (name)
        deliver(&record, format, context);
    free(name);
}

/* False if the thread shows none, as a first thread does that has ended before the others. */
static bool describe_mappings(pid_t pid, pid_t tid, tally_format *format, void *context)
{
    struct tally_record record = record_of(TALLY_RECORD_MAPPING, pid, pid);
    char path[PROC_PATH_SIZE], *line = NULL;
    size_t capacity = 0;

    snprintf(path, sizeof path, "/proc/%d/maps", tid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (parse_code_mapping(line, &record))
            deliver(&record, format, context);
    }
    free(line);
    fclose(file);
    return record.as.mapping.length;
}

/* The user may have named any thread of the process. */
static pid_t process_of(pid_t tid)
{
    char *status = task_file(tid, "status");
    const char *field = status_field(status, "Tgid");
    pid_t pid = field ? (pid_t)strtol(field, NULL, 10) : tid;

    free(status);
    return pid;
}

void describe_process(pid_t pid, tally_format *format, void *context)
{
    struct id_list tids = threads_of(pid);

    pid = process_of(pid);
    for (size_t i = 0; i < tids.count; i++)
        describe_thread(pid, tids.each[i], format, context);
    for (size_t i = 0; i < tids.count && !describe_mappings(pid, tids.each[i], format, context);
         i++)
        continue;
    free(tids.each);
}

void describe_all_processes(tally_format *format, void *context)
{
    struct tally_record idle = record_of(TALLY_RECORD_NAME, 0, 0);
    struct id_list pids = all_processes();

    idle.as.name.text = "swapper";
    deliver(&idle, format, context);
    for (size_t i = 0; i < pids.count; i++)
        describe_process(pids.each[i], format, context);
    free(pids.each);
}

void describe_kernel(tally_format *format, void *context)
{
    struct tally_record record = record_of(TALLY_RECORD_MAPPING, -1, 0);
    FILE *symbols = fopen("/proc/kallsyms", "re");
    char line[LINE_SIZE];

    while (symbols && !record.as.mapping.path && fgets(line, sizeof line, symbols)) {
        record.as.mapping.path = strstr(line, " _text\n")    ? KERNEL_MAPPING "_text"
                                 : strstr(line, " _stext\n") ? KERNEL_MAPPING "_stext"
                                                             : NULL;
        if (record.as.mapping.path)
            record.as.mapping.offset = strtoull(line, NULL, 16);
    }
    if (symbols)
        fclose(symbols);
    if (!record.as.mapping.path)
        record.as.mapping.path = KERNEL_MAPPING "_text";
    /* Where kptr_restrict hides the kernel's addresses, it is taken to fill the upper half of
     * memory. */
    record.as.mapping.start = record.as.mapping.offset ? record.as.mapping.offset : 1ULL << 63;
    record.as.mapping.length = ~record.as.mapping.start;
    record.as.mapping.protection = PROT_READ | PROT_EXEC;
    deliver(&record, format, context);
}
