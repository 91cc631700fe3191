#include "file_events.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An event's encoding. Its own texts follow the model's numbers. */
struct source {
    struct file_event model;
    char description[PAPI_2MAX_STR_LEN], path[];
};

struct file_search {
    tally_name_visitor *visit;
    void *context;
    struct tally_native_event *wanted;
    bool has_any, lacks_memory;
};

struct file_group {
    struct tally_counters base;
    const struct source *source;
    _Atomic uint64_t total; /* the last value, and what the wraps have added */
    atomic_bool was_lost, is_doubtful, is_wide;
};

int folder_visit(const char *folder, folder_visitor *visit, void *context)
{
    char rooted[TALLY_PATH_SIZE];
    struct dirent **entries = NULL;
    int status = PAPI_OK;

    tally_host->system_path(rooted, folder);
    int count = scandir(rooted, &entries, NULL, versionsort);
    if (count < 0 && (errno == ENOMEM || errno == EMFILE || errno == ENFILE))
        return TALLY_FAILF(errno == ENOMEM ? PAPI_ENOMEM : PAPI_ECOUNT, "%s: %s", folder,
                           strerror(errno));
    for (int i = 0; i < count; i++) {
        if (status == PAPI_OK && *entries[i]->d_name != '.')
            status = visit(folder, entries[i]->d_name, context);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static struct source *source_of(const struct file_event *event)
{
    char rooted[TALLY_PATH_SIZE], label[PAPI_MIN_STR_LEN] = "";

    if (event->label_path) {
        tally_host->system_path(rooted, event->label_path);
        if (tally_host->read_file(rooted, label, sizeof label) != PAPI_OK)
            *label = '\0';
    }
    tally_host->system_path(rooted, event->path);
    struct source *source = malloc(sizeof *source + strlen(rooted) + 1);
    if (!source)
        return NULL;
    source->model = *event;
    memcpy(source->path, rooted, strlen(rooted) + 1);
    snprintf(source->description, sizeof source->description, "%s%s%.*s", event->description,
             *label ? ": " : "", (int)strcspn(label, "\r\n"), label);
    return source;
}

void file_offer(struct file_search *search, const struct file_event *event)
{
    struct tally_native_event *wanted = search->wanted;
    const char *rest = wanted ? tally_host->text_after(wanted->name, event->name) : NULL;

    search->has_any = true;
    if (search->visit && !event->is_alias)
        search->visit(event->name, search->context);
    if (!rest || *rest || (wanted->encoding && event->is_alias))
        return;
    free(wanted->encoding);
    search->lacks_memory |= !(wanted->encoding = source_of(event));
    memcpy(wanted->name, event->name, strlen(event->name));
}

int file_events_probe(file_walk *walk, const char *lack)
{
    struct file_search search = {0};
    int status = walk(&search);

    return status == PAPI_OK && !search.has_any ? TALLY_FAIL(PAPI_ENOCNTR, lack) : status;
}

int file_events_list(file_walk *walk, const char *parent, tally_name_visitor *visit, void *context)
{
    return parent ? PAPI_OK : walk(&(struct file_search){.visit = visit, .context = context});
}

struct reading {
    const struct file_event *model;
    uint64_t value;
    bool is_found;
};

static void take_number(struct reading *reading, const char *text)
{
    const bool is_negative = reading->model->is_gauge && *text == '-';
    const char *digits = text + is_negative, *end = digits;
    const uint64_t size = tally_host->text_to_count(&end);

    reading->value = is_negative ? 0 - size : size;
    reading->is_found = end > digits && strchr(" \t\r\n", *end);
}

static bool take_line(char *line, void *context)
{
    struct reading *reading = context;
    const char *at = tally_host->text_after(line, reading->model->line);

    if (!at || *at != ' ')
        return true;
    for (int i = 0; i < reading->model->column; i++) {
        at += strspn(at, " ");
        at += strcspn(at, " ");
    }
    take_number(reading, at + strspn(at, " "));
    return false;
}

static int read_source(const struct source *source, uint64_t *value)
{
    struct reading reading = {.model = &source->model};
    char text[32] = "";
    int status = *source->model.line ? tally_host->read_lines(source->path, take_line, &reading)
                                     : tally_host->read_file(source->path, text, sizeof text);

    if (status == PAPI_OK && !*source->model.line)
        take_number(&reading, text);
    *value = reading.value;
    if (status != PAPI_OK && status != TALLY_FILE_ABSENT)
        return status;
    return reading.is_found
               ? PAPI_OK
               : TALLY_FAIL(PAPI_ESYS, "an event's file gives no number: its device is gone or "
                                       "asleep, or the file may not be read");
}

int file_events_resolve(file_walk *walk, struct tally_native_event *event)
{
    struct file_search search = {.wanted = event};
    int status = walk(&search);
    const struct source *source = event->encoding;

    if (status != PAPI_OK || search.lacks_memory)
        return status != PAPI_OK ? status : TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    if (!source)
        return TALLY_FAILF(PAPI_ENOEVNT, "there is no event \"%s\"; papi_native_avail lists them",
                           event->name);
    event->description = source->description;
    event->units = source->model.units;
    event->kind = source->model.is_gauge ? TALLY_VALUE_IS_GAUGE : 0;
    event->location = PAPI_LOCATION_UNCORE;
    return read_source(source, &(uint64_t){0});
}

/* A fall from high in 32 bits is taken for a wrap, though it may be a reset. Any other is a loss.
 */
static uint64_t widened(struct file_group *group, uint64_t total, uint64_t shown)
{
    const uint64_t low = total & UINT32_MAX;

    if (shown > UINT32_MAX)
        group->is_wide = true;
    if (shown >= total)
        return shown;
    if (group->source->model.may_wrap && !group->is_wide &&
        (shown >= low || low > UINT32_MAX / 2)) {
        group->is_doubtful = true;
        return total + (uint32_t)(shown - low);
    }
    group->was_lost = true;
    return total;
}

static int read_group(struct tally_counters *counters, struct tally_reading *reading)
{
    struct file_group *group = (struct file_group *)counters;
    const struct file_event *model = &group->source->model;
    uint64_t total = group->total, value;

    /* The total is taken first, so that the file is never older than it. */
    do {
        int status = read_source(group->source, &value);
        if (status != PAPI_OK)
            return status;
        if (model->ceiling && value == model->ceiling)
            group->is_doubtful = true;
        value = model->is_gauge ? value : widened(group, total, value);
    } while (!atomic_compare_exchange_strong(&group->total, &total, value));
    if (group->was_lost)
        return TALLY_FAIL(PAPI_ECLOST,
                          "a counter in a file began anew; it has no value until the next start");
    reading->values[0] = value * (model->factor ? model->factor : 1);
    return group->is_doubtful ? TALLY_COUNTERS_STALE : PAPI_OK;
}

static void recover(struct tally_counters *counters)
{
    struct file_group *group = (struct file_group *)counters;

    group->total = 0;
    group->was_lost = false;
    group->is_doubtful = false;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    (void)in_forked_child;
    free(counters);
}

/* Files fail apart, so each event is a group. */
int file_events_open(const struct tally_request *request, const struct tally_target *target,
                     struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {
        .size = sizeof ops, .read = read_group, .close = close_group, .recover = recover};
    struct file_group *group = calloc(1, sizeof *group);

    (void)target;
    if (!group)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    group->base.ops = &ops;
    group->source = request->event->encoding;
    *counters = &group->base;
    return PAPI_OK;
}
