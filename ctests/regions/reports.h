/* Runs a program that uses regions, and looks into the report that it leaves. */
#ifndef TALLY_CTESTS_REGIONS_REPORTS_H
#define TALLY_CTESTS_REGIONS_REPORTS_H

#include "support/test.h"

#include <jansson.h>

#define BEGIN(name) CHECK_OK(PAPI_hl_region_begin(name))
#define END(name) CHECK_OK(PAPI_hl_region_end(name))

/* Runs the program in a child process, as rank 0 with those events, and returns its report. */
json_t *report_of(const char *events, void (*program)(void));

/* The same for a program that ends with that status, as waitpid gives it. */
json_t *report_after(const char *events, void (*program)(void), int status);

/* For the program: sleeps until a report of it has been saved. */
void wait_for_checkpoint(void);

/* Another file that the last program wrote, or NULL. */
json_t *other_report(const char *name);

/* A path by the names that lead to it, as in "outer/inner". */
json_t *path_of(json_t *report, int thread, const char *names);

/* Follows keys that are separated by dots. Fails the test if there is nothing there. */
json_t *member(json_t *object, const char *keys);
const char *text_at(json_t *object, const char *keys);
long long number_at(json_t *object, const char *keys);

/* The sum of a value over the records with that name in PAPI's part of the report. */
long long sum_of_records(json_t *report, const char *name, const char *key);

void region_of_pages(const char *name, long long pages);

#endif
