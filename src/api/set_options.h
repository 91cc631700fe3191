/* The options that belong to one event set. */
#ifndef TALLY_API_SET_OPTIONS_H
#define TALLY_API_SET_OPTIONS_H

#include <papi.h>
#include <stdbool.h>

bool api_is_set_option(int option);

/* Entry points in all but name. The argument is not NULL. */
int api_put_set_option(int option, const PAPI_option_t *argument);
int api_get_set_option(int option, PAPI_option_t *argument);

#endif
