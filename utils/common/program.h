/* How a utility starts, fails and ends. */
#ifndef TALLY_UTILS_PROGRAM_H
#define TALLY_UTILS_PROGRAM_H

#include "base/compiler.h"

#include <papi.h>

void start_library(void);

/* The description of the machine, or an exit. */
const PAPI_hw_info_t *require_hardware(void);

/* The backend, without the numbers of its events, or an exit. */
const PAPI_component_info_t *require_backend(void);

/* Why the call that has just returned this status failed. */
const char *failure_cause(int status);

/* Exits with the cause if status is an error; what says what was tried. */
void require(int status, const char *what);

/* An empty event set, or an exit. */
int create_set(void);

/* Frees a stopped set with its events, and leaves PAPI_NULL. */
void discard_set(int *set);

/* Shuts the library down and returns main's result: a failure if any output was lost. */
int finish_program(void);

#endif
