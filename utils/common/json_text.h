#ifndef TALLY_UTILS_JSON_TEXT_H
#define TALLY_UTILS_JSON_TEXT_H

#include <jansson.h>

/* A string from any bytes: those that are not UTF-8 become U+FFFD. NULL if memory ran out. */
json_t *json_text(const char *text);

#endif
