/*
 * Events that are numbers in files of /sys or /proc. A component walks its files and offers each;
 * this does the listing, the look-up and the reading. It needs only the installed header.
 */
#ifndef TALLY_COMMON_FILE_EVENTS_H
#define TALLY_COMMON_FILE_EVENTS_H

#include <tally_component.h>

struct file_event {
    const char *name, *path; /* the path is below the root that the host's system_path adds */
    const char *description, *units;
    const char *label_path; /* of a file whose text completes the description, or NULL */
    bool is_alias;          /* it is not listed, and gives way to an event of that name */
    bool is_gauge;
    bool may_wrap;    /* at 32 bits */
    uint64_t ceiling; /* at which the counter stands still, or 0 */
    uint32_t factor;  /* 0 means 1 */
    char line[16];    /* the first word of its line, or "" for the whole file */
    int column;       /* after that word, from 0 */
};

struct file_search;
typedef int file_walk(struct file_search *search);

/* The texts need not last, but for the units. */
void file_offer(struct file_search *search, const struct file_event *event);

/* Visits a folder's names in order. One that is missing has none. */
typedef int folder_visitor(const char *folder, const char *name, void *context);
int folder_visit(const char *folder, folder_visitor *visit, void *context);

/* These are a component's operations. `lack` is the reason to give if the walk offers nothing. */
int file_events_probe(file_walk *walk, const char *lack);
int file_events_list(file_walk *walk, const char *parent, tally_name_visitor *visit, void *context);
int file_events_resolve(file_walk *walk, struct tally_native_event *event);
int file_events_open(const struct tally_request *request, const struct tally_target *target,
                     struct tally_counters **counters);

#define FILE_COMPONENT(id, walk, purpose, lack)                                                    \
    static int probe(void)                                                                         \
    {                                                                                              \
        return file_events_probe(walk, lack);                                                      \
    }                                                                                              \
    static int list(const char *parent, tally_name_visitor *visit, void *context)                  \
    {                                                                                              \
        return file_events_list(walk, parent, visit, context);                                     \
    }                                                                                              \
    static int resolve(struct tally_native_event *event)                                           \
    {                                                                                              \
        return file_events_resolve(walk, event);                                                   \
    }                                                                                              \
    const struct tally_component id##_component = {                                                \
        TALLY_COMPONENT_HEAD, .name = #id,  .description = (purpose), .ignores_targets = true,     \
        .probe = probe,       .list = list, .resolve = resolve,       .open = file_events_open}

#endif
