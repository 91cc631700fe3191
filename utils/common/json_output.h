/* JSON output. These calls exit if memory runs out, so a document is whole or absent. */
#ifndef TALLY_UTILS_JSON_OUTPUT_H
#define TALLY_UTILS_JSON_OUTPUT_H

#include "utils/common/json_text.h"

/* As json_text, but null for NULL or an empty text. */
json_t *json_text_or_null(const char *text);

/* NULL unless the object has a string under the key. */
const char *json_text_at(const json_t *object, const char *key);

struct json_member {
    const char *key;
    json_t *value;
};

/* A new object, as in JSON_MEMBERS({"name", json_text(name)}, {"size", json_integer(size)}). */
#define JSON_MEMBERS(...) json_of_members((const struct json_member[]){__VA_ARGS__, {0}})
json_t *json_of_members(const struct json_member *members);

/* These take over the value, as that does. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);
void json_push_once(json_t *array, json_t *value); /* unless an equal one is there */
void print_json(json_t *document);

/* In printable ASCII with no '<', which is safe on a terminal and in an HTML script element. */
void print_json_safely(FILE *stream, const json_t *value, size_t flags);

#endif
