/* Software-defined events live inside the command, whose libsde reports their totals to a file. */
#include "stat.h"

#include "base/text.h"
#include "base/value.h"
#include "components/sde/lib/provider.h"
#include "utils/common/heap.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct wanted {
    const char *name;
    unsigned kind;
    int reports;
    long long sum;
};

static struct wanted *wanted;
static size_t wanted_count;
static FILE *reports;

static struct wanted *find_wanted(const char *name)
{
    for (size_t i = 0; i < wanted_count; i++)
        if (strcmp(wanted[i].name, name) == 0)
            return &wanted[i];
    return NULL;
}

void stat_sde_request(const struct stat_options *options)
{
    if (!stat_counts_command(options) || options->interval_ms || !options->events)
        return;
    char *list = formatted("%s", options->events), *request = NULL;
    for (const char *name; (name = text_next_event(&list));) {
        if (!text_after(name, SDE_PREFIX) || find_wanted(name))
            continue;
        if (!reports && !(reports = fdopen(memfd_create("sde", MFD_CLOEXEC), "r")))
            err(EXIT_FAILURE, "cannot make a file for software-defined events");
        wanted = room_for_next(wanted, wanted_count, sizeof *wanted);
        wanted[wanted_count++] = (struct wanted){.name = name};
        char *shorter =
            request ? request : formatted("/proc/%d/fd/%d", (int)getpid(), fileno(reports));
        request = formatted("%s\n" SDE_PREFIX "%s", shorter, text_after(name, SDE_PREFIX));
        free(shorter);
    }
    if (request)
        setenv(SDE_EXPORT_VARIABLE, request, true);
    free(request);
}

void stat_sde_mark(struct stat_event *event)
{
    if (event->reason || !text_after(event->selected->name, SDE_PREFIX))
        return;
    event->is_from_command = find_wanted(event->selected->name);
    if (!event->is_from_command)
        stat_reject_event(event, "a command reports its software-defined events as it ends, so "
                                 "they cannot be had with -I, -p or CPUs");
}

static void read_reports(void)
{
    char line[64], *end;

    rewind(reports);
    while (fgets(line, sizeof line, reports)) {
        unsigned long index = strtoul(line, &end, 10);
        unsigned kind = (unsigned)strtoul(end, &end, 10);
        long long value = strtoll(end, &end, 10);
        if (*end != '\n' || index >= wanted_count || !isfinite(value_as_real(kind, value)) ||
            (wanted[index].reports && wanted[index].kind != kind))
            continue;
        wanted[index].kind = kind;
        wanted[index].sum = value_sum(kind, wanted[index].sum, value);
        wanted[index].reports++;
    }
    if (ftruncate(fileno(reports), 0) != 0)
        err(EXIT_FAILURE, "cannot empty the file of software-defined events");
}

/* Where several processes report a gauge, their mean stands for it. */
static void add_total(struct stat_results *results, size_t index, struct wanted total)
{
    struct stat_event *event = &results->events[index];
    bool is_mean = total.kind & TALLY_VALUE_IS_GAUGE && total.reports > 1;

    if (!total.reports) {
        stat_add_count(results, 0, index, 0, TALLY_NOT_COUNTED, 0);
        stat_add_note(
            results, "a software-defined event is not counted if nothing publishes it as a number, "
                     "or its variable is not static and papi_sde_shutdown is never called");
    } else if (is_mean || total.kind & TALLY_VALUE_IS_REAL) {
        stat_add_real(results, index,
                      value_as_real(total.kind, total.sum) / (is_mean ? total.reports : 1));
    } else {
        stat_add_count(results, 0, index, total.sum, TALLY_EXACT, 1);
    }
    event->is_instant |= (total.kind & TALLY_VALUE_IS_GAUGE) != 0;
}

void stat_sde_collect(struct stat_results *results)
{
    if (!reports)
        return;
    read_reports();
    for (size_t i = 0; i < results->event_count; i++)
        if (results->events[i].is_from_command)
            add_total(results, i, *find_wanted(results->events[i].selected->name));
    for (size_t i = 0; i < wanted_count; i++)
        wanted[i] = (struct wanted){.name = wanted[i].name};
}
