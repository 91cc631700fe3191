/* Metrics in files of a user's or a site's own. Results are PAPI codes. */
#ifndef TALLY_EVENTS_METRIC_FILES_H
#define TALLY_EVENTS_METRIC_FILES_H

#include "events/metrics.h"

struct metric_list {
    struct metric_source *each;
    int count;
};

/* Appends the metrics of a file. Only its form as text is checked; see metric_check. */
int metric_list_add_file(struct metric_list *list, const char *path);

/* Appends those of TALLY_DATA_PATH. A file that cannot be read is named on stderr, or skipped. */
int metric_list_add_sites(struct metric_list *list);
int metric_list_add_sites_quietly(struct metric_list *list);

void metric_list_free(struct metric_list *list);

#endif
