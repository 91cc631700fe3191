/* One event's samples, as sorted rows. */
#ifndef TALLY_COMMAND_PROFILE_VIEWS_H
#define TALLY_COMMAND_PROFILE_VIEWS_H

#include "profile.h"

enum view_kind { BY_SYMBOL, BY_IMAGE, BY_THREAD, BY_LINE, BY_CALLS, VIEW_KIND_COUNT };

extern const char *const view_names[VIEW_KIND_COUNT];

struct view_row {
    struct row_key { /* what a view does not tell apart is NULL or 0 */
        const char *symbol, *image, *line, *thread;
        uint32_t pid, tid;
    } key;
    struct amount self;
    uint64_t total_weight; /* of the samples that have it anywhere in their stacks */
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
    bool has_totals;
    struct table rows, calls, lines;
    size_t shown_count; /* the first so many rows */
};

void view_build(struct view *view, const struct event_profile *event, enum view_kind kind,
                size_t most_rows);
void view_free(struct view *view);

#endif
