/* Reads the events of file_events.h. A group is a file, or a line of a table: these fail apart. */
#include "file_groups.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_MEMBERS = 16 };

struct file_group {
    struct tally_counters base;
    struct tally_file *kept; /* a process's file: once that has ended, only root may open it */
    int size;
    const struct file_source *members[MOST_MEMBERS];
    _Atomic uint64_t totals[MOST_MEMBERS]; /* the last values, and what the wraps have added */
    _Atomic uint64_t line_sum;             /* of a device's numbers, in or outside the group */
    atomic_int identity;                   /* of that device at the first read, or 0 */
    atomic_uint wraps;
    atomic_bool was_lost, is_wide;
};

/* One look at the file. */
struct look {
    const struct file_source *const *members;
    int size, found;
    uint64_t *values, line_sum;
};

static bool take_number(const char **text, bool may_be_negative, uint64_t *value)
{
    const char *at = *text + strspn(*text, " \t");
    const bool is_negative = may_be_negative && *at == '-';
    const char *digits = at + is_negative;

    *text = digits;
    const uint64_t size = tally_host->text_to_count(text);
    *value = is_negative ? 0 - size : size;
    return *text > digits && strchr(" \t\r\n", **text);
}

static bool take_line(char *line, void *context)
{
    struct look *look = context;

    line += strspn(line, " \t");
    for (int i = 0; i < look->size; i++) {
        const struct file_event *model = &look->members[i]->model;
        if (strncmp(line, model->key, strlen(model->key)) != 0)
            continue;
        const char *at = line + strlen(model->key);
        uint64_t value;
        look->line_sum = 0;
        for (int column = 0; take_number(&at, model->is_gauge, &value); column++) {
            look->line_sum += value;
            if (column == model->column) {
                look->values[i] = value;
                look->found++;
            }
        }
    }
    return look->found < look->size;
}

static int look_at_file(struct look *look)
{
    const struct file_source *source = look->members[0];
    char text[32] = "";

    if (*source->model.key)
        return tally_host->read_lines(source->path, take_line, look);
    int status = tally_host->read_file(source->path, text, sizeof text);
    if (status == PAPI_OK)
        take_line(text, look);
    return status;
}

static int judge(const struct look *look, int status)
{
    if (status != PAPI_OK && status != TALLY_FILE_ABSENT)
        return status;
    return look->found >= look->size
               ? PAPI_OK
               : TALLY_FAIL(PAPI_ESYS, "an event's file gives no number: its device is gone or "
                                       "asleep, or the file may not be read");
}

int file_source_check(const struct file_source *source)
{
    struct look look = {&source, 1, .values = &(uint64_t){0}};

    int status = judge(&look, look_at_file(&look));
    return status == PAPI_ESYS ? TALLY_FAILF(status, "%s %s", source->path,
                                             access(source->path, R_OK) != 0 && errno == EACCES
                                                 ? "may not be read by this user"
                                                 : "gives no number: its device is gone or asleep")
                               : status;
}

/* After the process's end, the last values stand. */
static int read_process(struct tally_counters *counters, struct tally_reading *reading)
{
    struct file_group *group = (struct file_group *)counters;
    struct look look = {group->members, group->size, .values = reading->values};
    uint64_t own[TALLY_OWN_IO_KINDS];
    char text[512], *rest = text;
    int status = tally_host->reread_file(group->kept, text, sizeof text, own);

    while (status == PAPI_OK && rest && take_line(strsep(&rest, "\n"), &look))
        continue;
    if (status == PAPI_OK)
        status = judge(&look, PAPI_OK);
    for (int i = 0; i < group->size; i++)
        if (status == PAPI_OK)
            group->totals[i] = reading->values[i] -= own[group->members[i]->model.own_io];
        else
            reading->values[i] = group->totals[i];
    return status;
}

/* A fall from high in 32 bits is taken for a wrap, though it may be a reset. Others are losses. */
static uint64_t widened(struct file_group *group, bool may_wrap, uint64_t total, uint64_t shown)
{
    const uint64_t low = total & UINT32_MAX;

    if (shown > UINT32_MAX)
        group->is_wide = true;
    if (shown >= total)
        return shown;
    if (may_wrap && !group->is_wide && (shown >= low || low > UINT32_MAX / 2)) {
        group->wraps += shown < low;
        return total + (uint32_t)(shown - low);
    }
    group->was_lost = true;
    return total;
}

/* A new device under the same name may have passed the old one's totals by now. */
static bool was_replaced(struct file_group *group)
{
    const struct file_source *source = group->members[0];
    int now = source->is_recorded ? 0 : source->model.identify(source->model.key), first = 0;

    return now && !atomic_compare_exchange_strong(&group->identity, &first, now) && first != now;
}

static int fail_as_lost(void)
{
    return TALLY_FAIL(PAPI_ECLOST, "a device or interface is gone, or its counters began anew; "
                                   "its events have no value until the next start");
}

static int read_machine(struct tally_counters *counters, struct tally_reading *reading)
{
    struct file_group *group = (struct file_group *)counters;
    struct look look = {group->members, group->size, .values = reading->values};
    uint64_t totals[MOST_MEMBERS] = {0}, line_sum = group->line_sum;
    bool is_saturated = false;

    /* These are taken first, so that the file is never older than they are. */
    for (int i = 0; i < look.size; i++)
        totals[i] = group->totals[i];
    int status = look_at_file(&look);
    if (status == PAPI_OK && group->members[0]->model.identify &&
        (look.found < look.size || look.line_sum < line_sum || was_replaced(group)))
        group->was_lost = true;
    if ((status = group->was_lost ? fail_as_lost() : judge(&look, status)) != PAPI_OK)
        return status;
    group->line_sum = look.line_sum;
    for (int i = 0; i < look.size; i++) {
        const struct file_event *model = &group->members[i]->model;
        uint64_t value = reading->values[i];
        is_saturated |= model->ceiling && value == model->ceiling;
        if (!model->is_gauge)
            group->totals[i] = value = widened(group, model->may_wrap, totals[i], value);
        reading->values[i] = value * (model->factor ? model->factor : 1);
    }
    reading->enabled = group->wraps;
    return group->was_lost ? fail_as_lost() : is_saturated ? TALLY_COUNTERS_STALE : PAPI_OK;
}

static void recover(struct tally_counters *counters)
{
    struct file_group *group = (struct file_group *)counters;

    for (int i = 0; i < group->size; i++)
        group->totals[i] = 0;
    group->line_sum = 0;
    group->identity = 0;
    group->was_lost = false;
}

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    struct file_group *group = (struct file_group *)counters;
    const struct file_source *first = group->members[0], *source = request->event->encoding;

    if (group->size == MOST_MEMBERS || strcmp(source->path, first->path) != 0 ||
        (!group->kept && strcmp(source->model.key, first->model.key) != 0))
        return TALLY_COUNTERS_FOREIGN;
    group->members[group->size++] = source;
    return PAPI_OK;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    struct file_group *group = (struct file_group *)counters;

    (void)in_forked_child;
    if (group->kept)
        tally_host->drop_file(group->kept);
    free(group);
}

static int keep_process_file(const char *name, pid_t tid, struct tally_file **file)
{
    char path[PAPI_MIN_STR_LEN];

    if (tid < 0)
        return TALLY_FAIL(PAPI_ECMP, "the event counts a process, not CPUs");
    const bool is_own = tally_host->is_own_thread(tid);
    if (is_own)
        snprintf(path, sizeof path, "/proc/self/%.32s", name);
    else
        snprintf(path, sizeof path, "/proc/%d/%.32s", (int)tid, name);
    return tally_host->keep_file(path, is_own, file);
}

/* It opens even if the device is gone by now, so that the set's other events still do. */
int file_events_open(const struct tally_request *request, const struct tally_target *target,
                     struct tally_counters **counters)
{
    static const struct tally_counters_ops of_machine = {.size = sizeof of_machine,
                                                         .read = read_machine,
                                                         .close = close_group,
                                                         .join = join,
                                                         .recover = recover};
    static const struct tally_counters_ops of_process = {
        .size = sizeof of_process, .read = read_process, .close = close_group, .join = join};
    const struct file_source *source = request->event->encoding;
    struct file_group *group = calloc(1, sizeof *group);

    if (!group)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    int status = source->model.is_of_process
                     ? keep_process_file(source->path, target->tid, &group->kept)
                     : PAPI_OK;
    if (status != PAPI_OK) {
        free(group);
        return status;
    }
    group->base.ops = group->kept ? &of_process : &of_machine;
    group->base.counts_guesses = source->model.may_wrap;
    group->members[group->size++] = source;
    *counters = &group->base;
    return PAPI_OK;
}
