/*
 * A selection while it is made: its events, metrics and figures. When memory runs out, these note
 * it in lacks_memory. Those that look events up need the library's lock.
 */
#ifndef TALLY_API_RESOLVER_PARTS_H
#define TALLY_API_RESOLVER_PARTS_H

#include "api/resolver/selection.h"
#include "events/metric_files.h"

enum { NO_METRIC = -1 };

struct selection {
    struct tally_selection public;
    struct block *blocks;
    const struct tally_event **events;
    const struct tally_metric **metrics;
    const struct tally_figure **figures;
    bool lacks_memory;
    /* Only while it is made. */
    struct metric_list sites, named;
    struct recipe *recipe;
};

/* Zeroed memory that lasts as long as the selection, or NULL. */
void *selection_allocate(struct selection *selection, size_t size);

/* Room for one recipe, which is too large for the stack of a small thread; or NULL. */
struct recipe *selection_recipe(struct selection *selection);

/* `lookup` is the name after translation. An event that is named twice comes once. */
void selection_add_event(struct selection *selection, const char *name, const char *lookup);

/* One from a report, which may be another machine's and so is not looked up. */
void selection_add_stored_event(struct selection *selection, const char *name);

/* Stands for what cannot be counted, with the noted cause. */
void selection_add_missing(struct selection *selection, const char *name, int metric, int status);

void selection_add_metric(struct selection *selection, struct metric_source source);

/* False unless the name is that of a user-defined event which is a ratio. */
bool selection_add_ratio(struct selection *selection, const char *name);

/* NULL if the selection lacks one of its events. */
struct tally_figure *selection_add_figure(struct selection *selection,
                                          const struct metric_figure *source,
                                          const struct figure_formula *parsed);
bool selection_has_figure(const struct selection *selection, const char *name);

#endif
