#include "record_summary.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static const char *source_of(const struct record_file *file, const struct perf_event_attr *attr)
{
    if (file->is_from_timer)
        return "CPU timer";
    if (is_clock(attr))
        return "kernel clock";
    return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
                   attr->type == PERF_TYPE_BREAKPOINT
               ? "kernel event"
               : "counter overflow";
}

static void print_event(const struct record_file *file, int index)
{
    const struct perf_event_attr *attr = &file->attrs[index];
    const char *unit = is_clock(attr) ? " ns" : "";

    fprintf(stderr, "%s%s (%s, ", index ? ", " : "", file->plan->events[index].name,
            source_of(file, attr));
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

void print_record_summary(const struct record_file *file)
{
    fprintf(stderr, "%s: %llu samples of ", program_invocation_short_name, file->samples);
    for (int i = 0; i < file->plan->event_count; i++)
        print_event(file, i);
    fprintf(stderr, " in %s", file->path);
    if (file->throttles)
        fprintf(stderr, "; throttled %llu times, so sample less often", file->throttles);
    if (file->losses)
        fprintf(stderr, "; lost %llu records, so raise -m", file->losses);
    if (file->error)
        fprintf(stderr, "; cut short: %s", strerror(file->error));
    fputc('\n', stderr);
}
