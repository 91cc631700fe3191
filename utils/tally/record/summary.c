/* The closing line of tally record, on stderr: what was sampled and how, and what was missed. */
#include "record.h"

#include "utils/tally/doctor/doctor.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *const source_names[] = {[SOURCE_COUNTER] = "counter overflow",
                                           [SOURCE_CLOCK] = "kernel clock",
                                           [SOURCE_TIMER] = "CPU timer",
                                           [SOURCE_KERNEL_EVENT] = "kernel event"};

static void print_event(const struct record_file *file, int index)
{
    const struct perf_event_attr *attr = &file->attrs[index];
    enum source source = source_of(attr);
    const char *unit = source == SOURCE_CLOCK || source == SOURCE_TIMER ? " ns" : "";

    fprintf(stderr, "%s%s (%s, ", index ? ", " : "", file->plan->events[index].name,
            source_names[source]);
    if (attr->freq)
        fprintf(stderr, "%llu Hz", (unsigned long long)attr->sample_freq);
    else
        fprintf(stderr, "period %llu%s", (unsigned long long)attr->sample_period, unit);
    if (attr->freq && attr->sample_freq < file->plan->frequency)
        fputs(", the most that kernel.perf_event_max_sample_rate allows", stderr);
    if (!attr->freq && file->last_periods[index] != attr->sample_period)
        fprintf(stderr, ", lengthened to %llu%s", file->last_periods[index], unit);
    fputc(')', stderr);
}

void print_record_summary(const struct intake *intake, bool only_if_spoilt)
{
    const struct record_file *file = intake->file;
    /* A few are cut where the kernel could not read the stack. */
    const bool has_cut_stacks = intake->cut_stacks > file->samples / 100;

    if (only_if_spoilt && !has_cut_stacks && !file->losses && !file->throttles && !file->error)
        return;
    fprintf(stderr, "%s: %llu samples of ", program_invocation_short_name, file->samples);
    for (int i = 0; i < file->plan->event_count; i++)
        print_event(file, i);
    fprintf(stderr, " in %s", file->path);
    if (file->took_turns)
        fputs("; events took turns on the counters, so the report scales them up", stderr);
    if (!file->samples && describe_core_types((char[256]){0}, 256) > 1)
        fputs("; an event of one kind of core is not counted on the others", stderr);
    if (file->throttles)
        fprintf(stderr, "; throttled %llu times, so sample less often", file->throttles);
    if (file->losses)
        fprintf(stderr, "; lost %llu records, so raise -m%s", file->losses,
                file->plan->stack_size ? " or use --call-graph fp" : "");
    if (has_cut_stacks)
        fprintf(stderr, "; %llu stacks were longer than the %u bytes copied%s", intake->cut_stacks,
                file->plan->stack_size,
                file->is_from_timer || file->plan->stack_size == LARGEST_STACK_COPY
                    ? ""
                    : ", so try --call-graph dwarf,65528");
    if (file->error)
        fprintf(stderr, "; cut short: %s", strerror(file->error));
    fputc('\n', stderr);
}
