#include "record_running.h"

#include "../preload/maps_line.h"
#include "platform/files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROC_PATH_SIZE = 64, LINE_SIZE = 256, STATUS_SIZE = 1024 };

static struct tally_record record_of(enum tally_record_kind kind, pid_t pid, pid_t tid)
{
    return (struct tally_record){
        .size = sizeof(struct tally_record), .kind = kind, .pid = pid, .tid = tid, .cpu = -1};
}

static void deliver(const struct tally_record *record, tally_format *format, void *context)
{
    format(context, &record, 1);
}

/* 0 at the end. */
static pid_t next_number(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);
        if (number > 0)
            return number;
    }
    return 0;
}

static void describe_thread(pid_t pid, pid_t tid, tally_format *format, void *context)
{
    struct tally_record record = record_of(TALLY_RECORD_NAME, pid, tid);
    char path[PROC_PATH_SIZE], name[LINE_SIZE];

    snprintf(path, sizeof path, "/proc/%d/task/%d/comm", pid, tid);
    if (!file_read(path, name, sizeof name))
        return;
    name[strcspn(name, "\n")] = '\0';
    record.as.name.text = name;
    deliver(&record, format, context);
}

static void describe_mappings(pid_t pid, tally_format *format, void *context)
{
    struct tally_record record = record_of(TALLY_RECORD_MAPPING, pid, pid);
    char path[PROC_PATH_SIZE], *line = NULL;
    size_t capacity = 0;

    snprintf(path, sizeof path, "/proc/%d/maps", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (parse_code_mapping(line, &record))
            deliver(&record, format, context);
    }
    free(line);
    fclose(file);
}

/* The user may have named any thread of the process. */
static pid_t process_of(pid_t tid)
{
    char path[PROC_PATH_SIZE], text[STATUS_SIZE];

    snprintf(path, sizeof path, "/proc/%d/status", tid);
    const char *pid = file_read(path, text, sizeof text) ? file_field(text, "Tgid") : NULL;
    return pid ? (pid_t)strtol(pid, NULL, 10) : tid;
}

void describe_process(pid_t pid, tally_format *format, void *context)
{
    char path[PROC_PATH_SIZE];

    pid = process_of(pid);
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return;
    for (pid_t tid; (tid = next_number(threads));)
        describe_thread(pid, tid, format, context);
    closedir(threads);
    describe_mappings(pid, format, context);
}

void describe_all_processes(tally_format *format, void *context)
{
    struct tally_record idle = record_of(TALLY_RECORD_NAME, 0, 0);
    DIR *processes = opendir("/proc");

    idle.as.name.text = "swapper";
    deliver(&idle, format, context);
    if (!processes)
        return;
    for (pid_t pid; (pid = next_number(processes));)
        describe_process(pid, format, context);
    closedir(processes);
}

void describe_kernel(tally_format *format, void *context)
{
    struct tally_record record = record_of(TALLY_RECORD_MAPPING, -1, 0);
    FILE *symbols = fopen("/proc/kallsyms", "re");
    char line[LINE_SIZE];

    while (symbols && !record.as.mapping.path && fgets(line, sizeof line, symbols)) {
        record.as.mapping.path = strstr(line, " _text\n")    ? "[kernel.kallsyms]_text"
                                 : strstr(line, " _stext\n") ? "[kernel.kallsyms]_stext"
                                                             : NULL;
        if (record.as.mapping.path)
            record.as.mapping.offset = strtoull(line, NULL, 16);
    }
    if (symbols)
        fclose(symbols);
    if (!record.as.mapping.path)
        record.as.mapping.path = "[kernel.kallsyms]_text";
    /* Where its addresses are hidden, the kernel is given the upper half. */
    record.as.mapping.start = record.as.mapping.offset ? record.as.mapping.offset : 1ULL << 63;
    record.as.mapping.length = ~record.as.mapping.start;
    record.as.mapping.protection = PROT_READ | PROT_EXEC;
    deliver(&record, format, context);
}
