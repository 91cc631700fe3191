/* What follows an event's name: perf's letters, and the qualifiers of libpfm4's perf_event layer.
 */
#ifndef TALLY_PERF_MODIFIERS_H
#define TALLY_PERF_MODIFIERS_H

#include "perf/encoding.h"

/* Applies a text such as ":uk" or ":u=1:mh:cpu=3". False if it holds anything else. */
bool perf_parse_modifiers(const char *text, struct perf_encoding *encoding);

/*
 * For a name that libpfm4 has encoded: corrects what it made of mg=0 and mh=0, which it takes for
 * mg and mh, and of k=0 alone.
 */
void perf_mend_modifiers(const char *name, struct perf_encoding *encoding);

#endif
