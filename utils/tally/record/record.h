/* The parts of tally record, which command.c puts together. */
#ifndef TALLY_RECORD_RECORD_H
#define TALLY_RECORD_RECORD_H

#include "utils/tally/perf_data.h"
#include "utils/tally/proc.h"
#include "utils/tally/profile/history.h"

#include <papi.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <tally.h>

/* plan.c */
enum {
    MAX_RECORDED_EVENTS = 24,
    DEFAULT_RECORD_HZ = 1000,
    HIGHEST_HZ = 100000,
    LARGEST_STACK_COPY = 65528
};

struct planned_event {
    char name[PAPI_HUGE_STR_LEN];
    unsigned long long period;     /* 0 to go by the frequency */
    int domain;                    /* 0 for all that the user may see */
    char label[PAPI_MAX_STR_LEN];  /* what the file calls it instead, or "" */
    char preset[PAPI_MAX_STR_LEN]; /* that it is a term of, or "" */
    unsigned factor;
};

struct record_plan {
    struct planned_event events[MAX_RECORDED_EVENTS];
    int event_count;
    unsigned frequency, buffer_pages;
    unsigned stack_size; /* to unwind; 0 if chains come from frame pointers alone */
    bool is_stack_size_given;
    bool wants_chains, wants_all_cpus, wants_cpus, is_one_thread;
    struct id_list cpus; /* if only some are wanted */
    pid_t pid;           /* the process to sample, unless all CPUs are */
    bool awaits_exec;    /* it is the command, which has not begun */
};

/*
 * Takes names, or OProfile's name:count:unitmask:kernel:user, between commas or newlines. Exits on
 * a mistake.
 */
void plan_events(struct record_plan *plan, const char *typed, unsigned long long default_period);

/* Exits unless the text is a period; `what` names it in the message. */
unsigned long long period_argument(const char *what, const char *text);

/* Whether a clock can stand in for the event, and whether it is one. */
bool is_cycles_event(const struct planned_event *event);
bool is_time_event(const struct planned_event *event);

/* options.c */
struct record_request {
    struct record_plan plan;
    char **command; /* or NULL */
    const char *path;
    bool is_quiet, saves_nothing;
};

/* Exits on a mistake. */
void read_record_options(struct record_request *request, int argc, char **argv);

/* presets.c puts the terms of derived presets in their place. The library must have been started.
 */
void plan_terms(struct record_plan *plan);

/* kernel.c */
bool kernel_can_sample(void);

/* Puts a clock in the plan if cycles cannot be sampled. Says why, and returns NULL, on failure. */
struct tally_sampler *open_kernel_sampler(struct record_plan *plan, tally_format *format,
                                          void *context);

/* timer.c */
struct timer_sampler;

/* Sets the environment for a command that is started afterwards. Exits if the plan is beyond it. */
struct timer_sampler *open_timer_sampler(struct record_plan *plan, tally_format *format,
                                         void *context);

void drain_timer_sampler(struct timer_sampler *sampler, int timeout_ms);

/* Delivers the rest and frees it. Says why, and returns false, if no program could be sampled. */
bool close_timer_sampler(struct timer_sampler *sampler);

/* running.c */

/* The names of its threads, and its executable mappings. */
void describe_process(pid_t pid, tally_format *format, void *context);
void describe_all_processes(tally_format *format, void *context);

/* A mapping whose pid is -1. */
void describe_kernel(tally_format *format, void *context);

/* images.c */

/* What a mapping's file is just now. It lasts until close_images. */
struct image *image_of_mapping(const struct tally_record *record);

/* It may first save copies of the files that a report could not reach by their paths. */
void close_images(bool saves);

/* encode.c */
struct bytes {
    char *data;
    size_t size, capacity;
};

/* Exits if memory runs out. */
void bytes_append(struct bytes *bytes, const void *data, size_t size);

/* An event's id in the file. */
static inline uint64_t recorded_id(int event)
{
    return (uint64_t)event + 1;
}

uint64_t recorded_sample_type(const struct record_plan *plan);

/* The id is that of a mapping's file, or NULL. */
void encode_record(struct bytes *bytes, uint64_t sample_type, const struct tally_record *record,
                   const struct build_id *id);
void encode_end_of_round(struct bytes *bytes);

/* Appends the features, which are to lie at that offset in the file. Returns the bits of perf's. */
uint64_t encode_features(struct bytes *bytes, uint64_t offset, const struct record_plan *plan,
                         const struct perf_event_attr *attrs);

/* file.c */
struct record_file {
    const char *path;
    const struct record_plan *plan;
    bool is_from_timer;
    int fd;
    char *draft; /* where it is written while an earlier file has its place */
    int error;   /* the errno that cut the recording short, or 0 */
    struct perf_event_attr attrs[MAX_RECORDED_EVENTS]; /* with the first periods */
    unsigned long long last_periods[MAX_RECORDED_EVENTS];
    uint64_t data_size;
    struct bytes pending;
    bool round_has_records, took_turns;
    unsigned long long samples, losses, throttles; /* of what is in the file */
};

/* Needs the first three members, and the rest zero. */
void record_file_create(struct record_file *file);

/* An earlier file becomes PATH.old only now, so that a run that never begins leaves it alone. */
void record_file_take_place(struct record_file *file);
void record_file_give_up(struct record_file *file);

void record_file_add(struct record_file *file, const struct tally_record *record,
                     const struct image *image);

/* Writes out all it took. Call it after each pass over the buffers, for readers to sort by. */
void record_file_end_round(struct record_file *file);

void record_file_close(struct record_file *file);

/* intake.c */

/* Between the sampler and the file. It begins as zeros, and the file. */
struct intake {
    struct record_file *file;
    struct held_record **held;
    size_t held_count, held_room, arrivals;
    struct history history;
    unsigned long long cut_stacks;
};

/* The context is the intake. */
tally_format intake_take;

/* Passes on what happened up to that time, of which no buffer can hold more. */
void intake_release(struct intake *intake, uint64_t until_ns);
void intake_free(struct intake *intake);

/* summary.c */
void print_record_summary(const struct intake *intake, bool only_if_spoilt);

#endif
