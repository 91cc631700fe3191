/* The parts of tally report for recordings, which command.c puts together. */
#ifndef TALLY_PROFILE_REPORT_H
#define TALLY_PROFILE_REPORT_H

#include "profile.h"
#include "utils/tally/output/destination.h"

#include <jansson.h>

/* views.c */
enum view_kind {
    BY_SYMBOL,
    BY_IMAGE,
    BY_THREAD,
    BY_LINE,
    BY_CALLS,
    BY_INLINED,
    BY_RANK,
    VIEW_KIND_COUNT
};
enum { MOST_BESIDE = 7 };

extern const char *const view_names[VIEW_KIND_COUNT];

struct view_row {
    struct row_key { /* what a view does not tell apart is NULL or 0 */
        const char *symbol, *image, *line, *thread;
        uint32_t pid, tid;
        intptr_t rank;
    } key;
    struct amount self;
    uint64_t total_weight;        /* of the samples that have it anywhere in their stacks */
    uint64_t beside[MOST_BESIDE]; /* the own weights of the view's other events */
    size_t open_frames;
    struct view_call *callers, *callees; /* the heaviest first */
};

struct view_call {
    struct call_key {
        struct view_row *caller, *callee;
    } key;
    uint64_t weight;
    size_t open_frames;
    struct view_call *next_caller, *next_callee;
};

struct view {
    enum view_kind kind;
    bool has_totals, has_ranks;
    const struct event_profile *beside[MOST_BESIDE];
    size_t beside_count;
    size_t column; /* while it is built: 0 for its own event, and then those */
    struct hash_table rows, calls, lines;
    size_t shown_count; /* the first so many rows */
};

/* The view is zeros but for its kind, and perhaps its ranks and other events. */
void view_build(struct view *view, const struct event_profile *event, size_t most_rows);
void view_free(struct view *view);

/* summary.c */

/* The facts as numbers, and again as sentences: "description" and the array "notes". */
json_t *profile_summary(const struct profile *profile, const struct event_profile *event,
                        const char *path);

/* rows.c and stacks.c print on stdout. */
struct profile_report {
    const struct event_profile *event;
    json_t *summary;
    struct view view;
};

void print_profile_as_text(const struct profile_report *report);
void print_profile_as_csv(const struct profile_report *report);
void print_profile_as_json(const struct profile_report *report);

/* source.c prints the source round the hottest of the shown lines. */
void print_hot_source(const struct profile_report *report);

/* These show the stacks, whatever the view. */
void print_profile_as_folded(const struct profile_report *report);
void print_profile_as_html(const struct profile_report *report);

/* inputs.c */

/* Exits with that status if it cannot. "-" is stdin. */
extern int unreadable_status;
void read_recording(struct profile *profile, const char *path);

bool is_recording(const char *path);

/* Whether one of the operands, which end with NULL, is a recording. */
bool names_recording(char *const *operands);

/* perf.data, or the ranks' files of the latest run here, and then NULL. It lasts for ever. */
char *const *default_recordings(void);

/* command.c */

/* The command line's options; NULL for those not given. */
struct profile_request {
    const char *view, *event, *top, *debug_folder, *time;
    char *ranks, *pids, *tids, *cpus, *thread_names;
    bool shows_source, hides_inlined;
    struct report_output output;
};

/* One of the options that only recordings take, or NULL. */
const char *recording_option(const struct profile_request *request);

int report_profile(const struct profile_request *request, char *const *operands);

#endif
