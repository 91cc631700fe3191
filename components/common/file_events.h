/*
 * Events that are numbers in files of /sys or /proc. A component walks its files and offers each;
 * this does the listing, the look-up and the reading. It needs only the installed header.
 */
#ifndef TALLY_COMMON_FILE_EVENTS_H
#define TALLY_COMMON_FILE_EVENTS_H

#include <tally_component.h>

enum { FILE_KEY_SIZE = 24 };

struct file_event {
    const char *name, *path; /* the path is below the root that the host's system_path adds */
    const char *description, *units;
    const char *label_path; /* of a file whose text completes the description, or NULL */
    bool is_alias;          /* it is not listed, and gives way to an event of that name */
    bool is_gauge;
    bool may_wrap;    /* at 32 bits */
    uint64_t ceiling; /* at which the counter stands still, or 0 */
    uint32_t factor;  /* 0 means 1 */

    /* In a table: how its line begins, after any blanks, and its place among the numbers there. */
    char key[FILE_KEY_SIZE];
    int column;
    /*
     * For a line that belongs to a device, which may go or be replaced. All its numbers only rise.
     * Gives another number for each new device with that key, or 0 if it cannot tell.
     */
    int (*identify)(const char *key);

    /* The path is below /proc/PID, for the process that the set counts. */
    bool is_of_process;
    enum tally_own_io own_io; /* what of the library's own is to be taken off */
};

struct file_search;

struct file_component {
    int (*walk)(struct file_search *search);
    const char *lack;    /* the reason to give if the walk offers nothing */
    const char *device;  /* what the first part of a name stands for, or NULL if it has one part */
    const char *example; /* of a name */
};

/* The texts need not last, but for the units. */
void file_offer(struct file_search *search, const struct file_event *event);

/* Visits a folder's names in order. One that is missing has none. */
typedef int folder_visitor(const char *folder, const char *name, void *context);
int folder_visit(const char *folder, folder_visitor *visit, void *context);

/* Visits a file's lines. One that is missing has none. */
int table_visit(const char *path, tally_line_visitor *visit, void *context);

/* These are a component's operations. */
int file_events_probe(const struct file_component *files);
int file_events_list(const struct file_component *files, const char *parent,
                     tally_name_visitor *visit, void *context);
int file_events_resolve(const struct file_component *files, struct tally_native_event *event);
int file_events_refresh(struct tally_native_event *event);
int file_events_open(const struct tally_request *request, const struct tally_target *target,
                     struct tally_counters **counters);

/* Defines the component. The last arguments fill a struct file_component. */
#define FILE_COMPONENT(id, purpose, ...)                                                           \
    static const struct file_component files = {__VA_ARGS__};                                      \
    static int probe(void)                                                                         \
    {                                                                                              \
        return file_events_probe(&files);                                                          \
    }                                                                                              \
    static int list(const char *parent, tally_name_visitor *visit, void *context)                  \
    {                                                                                              \
        return file_events_list(&files, parent, visit, context);                                   \
    }                                                                                              \
    static int resolve(struct tally_native_event *event)                                           \
    {                                                                                              \
        return file_events_resolve(&files, event);                                                 \
    }                                                                                              \
    const struct tally_component id##_component = {                                                \
        TALLY_COMPONENT_HEAD,     .name = #id,                                                     \
        .description = (purpose), .ignores_targets = true,                                         \
        .probe = probe,           .list = list,                                                    \
        .resolve = resolve,       .refresh = file_events_refresh,                                  \
        .open = file_events_open}

#endif
