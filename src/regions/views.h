/* A path's figures as a report shows them, taken while its thread may go on. For one caller at a
 * time. */
#ifndef TALLY_REGIONS_VIEWS_H
#define TALLY_REGIONS_VIEWS_H

#include "regions/recorder.h"

/*
 * A steady copy, which lasts until the next. All of its intervals are closed, and its extremes are
 * those of all calls. For a checkpoint, an open entry is added as if it had just ended.
 */
const struct path *view_of(struct recorder *recorder, const struct path *path, bool is_checkpoint);

/* Scales a count of one of the path's events, by the times of all its calls. */
struct result view_scale(const struct path *path, int event, long long count);

#endif
