/* Series of values, and their quantiles. */
#include "containers.h"
#include "publishing.h"

struct series {
    size_t capacity;
    char *values;
    char *sorted; /* a copy that serves all quantiles until the next change, or NULL */
};

static int publish_parts(struct sde_event *recorder, const char *name)
{
    static const char *const quantiles[] = {":MIN", ":Q1", ":MED", ":Q3", ":MAX"};
    struct publication part = {RECORDED_COUNT, TALLY_VALUE_IS_GAUGE, .pointer = recorder};
    int status = publish(recorder->library, name, ":CNT", part, NULL);

    part = (struct publication){QUANTILE, TALLY_VALUE_IS_GAUGE | TALLY_VALUE_IS_POINTER,
                                .pointer = recorder};
    for (; recorder->as.compare && part.type < LENGTH_OF(quantiles) && status == SDE_OK;
         part.type++)
        status = publish(recorder->library, name, quantiles[part.type], part, NULL);
    return status;
}

int papi_sde_create_recorder(papi_handle_t handle, const char *name, size_t size,
                             papi_sde_cmpr_fptr_t compare, void **recorder)
{
    struct publication publication = {RECORDER, TALLY_VALUE_IS_GAUGE | TALLY_VALUE_IS_POINTER,
                                      .item_size = size, .compare = compare};
    struct sde_event *event = NULL;

    if (!size)
        return sde_fail(SDE_EINVAL, name, "a recorder's values need a size");
    registry_lock();
    int status = publish(handle, name, "", publication, &event);
    if (status == SDE_OK && event->source == RECORDER &&
        (status = publish_parts(event, name)) != SDE_OK)
        withdraw_with_parts(event);
    if (recorder)
        *recorder = status == SDE_OK ? event : NULL;
    return registry_unlock(status);
}

static void forget_order(struct series *series)
{
    free(series->sorted);
    series->sorted = NULL;
}

static bool append(struct sde_event *recorder, const void *value)
{
    size_t count = (size_t)LOAD_RELAXED(recorder->count), size = recorder->as.item_size;

    if (!recorder->contents && !(recorder->contents = calloc(1, sizeof(struct series))))
        return false;
    struct series *series = recorder->contents;
    if (count >= series->capacity) {
        char *grown = reallocarray(series->values, 2 * count + 16, size);
        if (!grown)
            return false;
        series->values = grown;
        series->capacity = 2 * count + 16;
    }
    forget_order(series);
    memcpy(series->values + count * size, value, size);
    STORE_RELAXED(recorder->count, (long long)count + 1);
    return true;
}

int papi_sde_record(void *recorder, size_t size, const void *value)
{
    struct sde_event *event = recorder;
    int status = container_lock(event, RECORDER);

    if (status != SDE_OK)
        return status;
    if (!value || size != event->as.item_size)
        status =
            sde_fail(SDE_EINVAL, event->name, "the value is NULL, or not of the recorder's size");
    else if (!append(event, value))
        status = sde_fail(SDE_ENOMEM, event->name, "out of memory");
    contents_unlock(event);
    return status;
}

static void empty(struct sde_event *recorder)
{
    struct series *series = recorder->contents;

    if (series) {
        free(series->values);
        free(series->sorted);
    }
    free(series);
    recorder->contents = NULL;
    recorder->count = 0;
}

int papi_sde_reset_recorder(void *recorder)
{
    int status = container_lock(recorder, RECORDER);

    if (status == SDE_OK) {
        empty(recorder);
        contents_unlock(recorder);
    }
    return status;
}

void recorder_discard(struct sde_event *event)
{
    if (!contents_lock(event))
        return;
    empty(event);
    contents_unlock(event);
}

static void *copy_of(const void *bytes, size_t size)
{
    void *copy = malloc(size);

    return copy ? memcpy(copy, bytes, size) : NULL;
}

static void *copy_quantile(const struct sde_event *recorder, size_t count, int quarters)
{
    struct series *series = recorder->contents;
    size_t size = recorder->as.item_size;

    if (!series->sorted && (series->sorted = copy_of(series->values, count * size)))
        qsort(series->sorted, count, size, recorder->as.compare);
    size_t index = quarters == 4 ? count - 1 : (size_t)((uint64_t)count * (unsigned)quarters / 4);
    return series->sorted ? copy_of(series->sorted + index * size, size) : NULL;
}

void *recorder_copy_out(struct sde_event *event)
{
    struct sde_event *recorder = event->as.source == QUANTILE ? event->as.pointer : event;
    void *copy = NULL;

    if (container_lock(recorder, RECORDER) != SDE_OK)
        return NULL;
    const struct series *series = recorder->contents;
    size_t count = (size_t)recorder->count;
    if (count && event == recorder)
        copy = copy_of(series->values, count * recorder->as.item_size);
    else if (count)
        copy = copy_quantile(recorder, count, event->as.type);
    contents_unlock(recorder);
    return copy;
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

int papi_sde_compare_long_long(const void *left, const void *right)
{
    return ORDER(*(const long long *)left, *(const long long *)right);
}

int papi_sde_compare_int(const void *left, const void *right)
{
    return ORDER(*(const int *)left, *(const int *)right);
}

/* NaNs come last. Quantiles are read within measurements: see base/soft_real.h. */
static int order_of_reals(double left, double right)
{
    return real_is_nan(left) || real_is_nan(right)
               ? ORDER(real_is_nan(left), real_is_nan(right))
               : real_is_less(right, left) - real_is_less(left, right);
}

int papi_sde_compare_double(const void *left, const void *right)
{
    return order_of_reals(*(const double *)left, *(const double *)right);
}

int papi_sde_compare_float(const void *left, const void *right)
{
    return order_of_reals(real_of_single(*(const float *)left),
                          real_of_single(*(const float *)right));
}
