/*
 * A set's read plan: how each group is read, and each event's terms. It is compiled whenever the
 * groups change. quick.h and measure.h carry it out.
 */
#ifndef TALLY_CORE_READ_PLAN_H
#define TALLY_CORE_READ_PLAN_H

#include "core/read/source.h"

enum term_role { TERM_ADDS, TERM_ENDS_COUNT, TERM_ENDS_SUM, TERM_MARKS_FRACTION, TERM_MARKS_END };

/*
 * An event's value is a sum of these. Or it is a fraction: then a mark comes first, and the two
 * sums follow. The mark's weight is the highest count with which they cannot overflow. If the
 * divisor is constant, the mark has it in place of a member, and its sum is left out.
 */
struct term {
    long long weight;
    int32_t member; /* -1 for a constant */
    enum term_role role;
};

/* Quick calls keep this much on the stack. */
enum { MAX_QUICK_WORDS = 96 };

/* A *paged* set is one group with pages. Most are, and so it is read inline. */
struct read_plan {
    /* The thread that may make quick calls just now, or 0. The first is for a paged set, and has
     * has_terms added. */
    atomic_uintptr_t paged_reader, reader;
    uintptr_t has_terms;
    ptrdiff_t last;                 /* the index of the last member */
    struct term *terms, *terms_end; /* none if the events are the members, in their order */
    word64 *baseline;               /* the snapshot of the last start or reset */
    size_t words;                   /* of a snapshot */

    /* Those with hardware counters come first. A read takes them first, and a baseline last. */
    struct source *sources, *sources_end;
    bool is_quick; /* all events are counts of the owner's, with no callbacks */
    bool is_paged;
    bool is_one_call; /* one read of the backend's gives all of its events, in their order */
    bool has_pages, has_anchors; /* some source has */

    /* If there is one group, `baseline` and its pages are here, which spares two registers. */
    perf_page *only_pages[TALLY_MAX_GROUP_SIZE];
    word64 only_baseline[RECORD_HEAD + TALLY_MAX_GROUP_SIZE];
};

struct eventset;

int plan_compile(struct eventset *set);

/* The counted thread has found that a source's pages do not serve it. */
void plan_give_up_pages(struct eventset *set, struct source *source);

void plan_free(struct read_plan *plan);

#endif
