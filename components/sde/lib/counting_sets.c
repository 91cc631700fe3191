/* Multisets of items of any size. The contents are a search tree. */
#include "containers.h"
#include "publishing.h"

#include <search.h>

struct item {
    const void *bytes;
    size_t size, key_size;
    uint32_t type_id, count;
};

static int compare_items(const void *left_item, const void *right_item)
{
    const struct item *left = left_item, *right = right_item;

    if (left->type_id != right->type_id)
        return left->type_id < right->type_id ? -1 : 1;
    if (left->key_size != right->key_size)
        return left->key_size < right->key_size ? -1 : 1;
    return memcmp(left->bytes, right->bytes, left->key_size);
}

int papi_sde_create_counting_set(papi_handle_t handle, const char *name, void **set)
{
    struct publication publication = {COUNTING_SET,
                                      .kind = TALLY_VALUE_IS_GAUGE | TALLY_VALUE_IS_POINTER};

    return publish_handle(handle, name, publication, set);
}

static int insert(struct sde_event *set, const struct item *wanted)
{
    struct item **known = tfind(wanted, &set->contents, compare_items);

    if (known && (*known)->count == UINT32_MAX)
        return sde_fail(SDE_EINVAL, set->name, "an item's count has reached 4,294,967,295");
    if (known) {
        (*known)->count++;
        return SDE_OK;
    }
    struct item *item = wanted->size < PTRDIFF_MAX ? malloc(sizeof *item + wanted->size) : NULL;
    if (item) {
        *item = *wanted;
        item->bytes = memcpy(item + 1, wanted->bytes, wanted->size);
    }
    if (item && tsearch(item, &set->contents, compare_items))
        return SDE_OK;
    free(item);
    return sde_fail(SDE_ENOMEM, set->name, "out of memory");
}

int papi_sde_counting_set_insert(void *set, size_t size, size_t key_size, const void *item,
                                 uint32_t type_id)
{
    if (!item || !size || key_size > size)
        return sde_fail(SDE_EINVAL, NULL, "an item is NULL, empty or smaller than its key");
    int status = container_lock(set, COUNTING_SET);
    if (status != SDE_OK)
        return status;
    status = insert(set, &(struct item){item, size, key_size, type_id, 1});
    contents_unlock(set);
    return status;
}

int papi_sde_counting_set_remove(void *set, size_t key_size, const void *item, uint32_t type_id)
{
    struct sde_event *event = set;
    struct item wanted = {.bytes = item, .key_size = key_size, .type_id = type_id};
    int status =
        item ? container_lock(event, COUNTING_SET) : sde_fail(SDE_EINVAL, NULL, "an item is NULL");

    if (status != SDE_OK)
        return status;
    struct item **place = tfind(&wanted, &event->contents, compare_items);
    struct item *known = place ? *place : NULL;
    if (known && --known->count == 0) {
        tdelete(known, &event->contents, compare_items);
        free(known);
    }
    contents_unlock(event);
    return SDE_OK;
}

void counting_set_discard(struct sde_event *event)
{
    if (!contents_lock(event))
        return;
    tdestroy(event->contents, free);
    event->contents = NULL;
    contents_unlock(event);
}

struct listing {
    cset_list_object_t *first, **end;
    bool has_failed;
};

/* twalk passes no context, and glibc has twalk_r only from version 2.30 on. */
static _Thread_local struct listing *current_listing;

static void list_item(const void *node, VISIT visit, int depth)
{
    const struct item *item = *(const struct item *const *)node;
    struct listing *listing = current_listing;

    (void)depth;
    if ((visit != postorder && visit != leaf) || listing->has_failed)
        return;
    cset_list_object_t *copy = *listing->end = malloc(sizeof *copy);
    if (copy) {
        *copy =
            (cset_list_object_t){item->count, item->type_id, item->size, malloc(item->size), NULL};
        listing->end = &copy->next;
    }
    listing->has_failed = !copy || !copy->ptr;
    if (!listing->has_failed)
        memcpy(copy->ptr, item->bytes, item->size);
}

cset_list_object_t *counting_set_copy_out(struct sde_event *event)
{
    struct listing listing = {.end = &listing.first};

    if (container_lock(event, COUNTING_SET) != SDE_OK)
        return NULL;
    current_listing = &listing;
    twalk(event->contents, list_item);
    current_listing = NULL;
    contents_unlock(event);
    for (cset_list_object_t *copy; listing.has_failed && (copy = listing.first); free(copy)) {
        listing.first = copy->next;
        free(copy->ptr);
    }
    return listing.first;
}
