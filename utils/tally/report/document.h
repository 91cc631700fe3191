/*
 * A report file's JSON, packed into one block. Jansson's trees take ten times the file's size, and
 * too long to build for thousands of files, so yajl parses these.
 */
#ifndef TALLY_REPORT_DOCUMENT_H
#define TALLY_REPORT_DOCUMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum node_kind { NODE_TEXT, NODE_OBJECT, NODE_ARRAY, NODE_OTHER };

/* A value. After its key come its text, which may be a number's, or else its members. */
struct node {
    uint32_t size; /* in bytes, with all that follows */
    uint32_t key_size : 30, kind : 2;
    char key[];
};

/* How many of a report's last members are wanted. The bulk before them may then be left out. */
enum extent { WHOLE_DOCUMENT, LAST_MEMBER, LAST_TWO_MEMBERS };

/* Returns a block to free, or else NULL and a new string in *why. */
struct node *document_load(const char *path, enum extent extent, char **why);

/* All of these take NULL for a value that is absent, and return it likewise. */
static inline bool node_is(const struct node *node, enum node_kind kind)
{
    return node && node->kind == kind;
}

static inline const char *node_text(const struct node *node)
{
    return node && node->kind == NODE_TEXT ? node->key + node->key_size : NULL;
}

/* The first member if after is NULL. */
const struct node *node_next(const struct node *holder, const struct node *after);

#define FOR_EACH_NODE(member, holder)                                                              \
    for (const struct node *(member) = NULL; ((member) = node_next(holder, member));)

size_t node_count(const struct node *holder);

const struct node *node_at(const struct node *object, const char *key);

/* The same, but the search begins after *last and updates it: keys in order take one step each. */
const struct node *node_after(const struct node *object, const char *key, const struct node **last);

static inline const char *node_text_at(const struct node *object, const char *key)
{
    return node_text(node_at(object, key));
}

#endif
