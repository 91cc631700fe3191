/* JSON output. These calls exit if memory runs out, so a document is whole or absent. */
#ifndef TALLY_UTILS_JSON_OUTPUT_H
#define TALLY_UTILS_JSON_OUTPUT_H

#include "base/json_text.h"

/* As json_text, but null for an empty text. */
json_t *json_text_or_null(const char *text);

/* NULL unless the object has a string under the key. */
const char *json_text_at(const json_t *object, const char *key);

/* These take over the value. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);
void print_json(json_t *document);

/* In printable ASCII with no '<', which is safe on a terminal and in an HTML script element. */
void print_json_safely(const json_t *value, size_t flags);

#endif
