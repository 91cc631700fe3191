/* libpfm-3's look-ups. A unit mask is part of an event's code here, so no event lists any. */
#include "base/text.h"
#include "pfmlib_table.h"

#include <limits.h>
#include <string.h>

static const struct table_event *event_at(unsigned index)
{
    return &pfm2_event_table()->events[index];
}

static unsigned table_size(void)
{
    const struct event_table *table = pfm2_event_table();

    return table ? table->size : 0;
}

pfm_err_t pfm_get_num_events(unsigned int *count)
{
    pfm_err_t result = check_request(count);

    if (result == PFMLIB_SUCCESS)
        *count = table_size();
    return result;
}

pfm_err_t pfm_get_max_event_name_len(size_t *length)
{
    pfm_err_t result = check_request(length);

    if (result != PFMLIB_SUCCESS)
        return result;
    *length = 0;
    for (unsigned i = 0; i < table_size(); i++)
        if (strlen(event_at(i)->name) > *length)
            *length = strlen(event_at(i)->name);
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_cycle_event(pfmlib_event_t *event)
{
    pfm_err_t result = check_request(event);

    if (result == PFMLIB_SUCCESS)
        *event = (pfmlib_event_t){.event = pfm2_event_table()->cycles};
    return result;
}

pfm_err_t pfm_get_inst_retired_event(pfmlib_event_t *event)
{
    pfm_err_t result = check_request(event);

    if (result == PFMLIB_SUCCESS)
        *event = (pfmlib_event_t){.event = pfm2_event_table()->instructions};
    return result;
}

pfm_err_t pfm_find_event_byname(const char *name, unsigned int *index)
{
    pfm_err_t result = check_request(name && index);

    if (result != PFMLIB_SUCCESS)
        return result;
    for (unsigned i = 0; i < table_size(); i++)
        if (text_after(name, event_at(i)->name) == strchrnul(name, ':')) {
            *index = i;
            return PFMLIB_SUCCESS;
        }
    return PFMLIB_ERR_NOTFOUND;
}

pfm_err_t pfm_find_event(const char *name, unsigned int *index)
{
    return pfm_find_event_byname(name, index);
}

static pfm_err_t find_code(int code, unsigned first, unsigned *index)
{
    pfm_err_t result = check_request(index);

    if (result != PFMLIB_SUCCESS)
        return result;
    for (unsigned i = first; i < table_size(); i++)
        if (event_at(i)->code == (unsigned)code) {
            *index = i;
            return PFMLIB_SUCCESS;
        }
    return PFMLIB_ERR_NOTFOUND;
}

pfm_err_t pfm_find_event_bycode(int code, unsigned int *index)
{
    return find_code(code, 0, index);
}

pfm_err_t pfm_find_event_bycode_next(int code, unsigned int previous, unsigned int *index)
{
    return find_code(code, previous < UINT_MAX ? previous + 1 : previous, index);
}

pfm_err_t pfm_find_full_event(const char *name, pfmlib_event_t *event)
{
    unsigned index = 0;
    pfm_err_t result = pfm_find_event_byname(name, event ? &index : NULL);

    if (result != PFMLIB_SUCCESS)
        return result;
    if (strchr(name, ':'))
        return PFMLIB_ERR_UMASK;
    *event = (pfmlib_event_t){.event = index};
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_event_name(unsigned int index, char *name, size_t size)
{
    pfm_err_t result = check_request(index < table_size() && name && size > 0);

    if (result == PFMLIB_SUCCESS)
        snprintf(name, size, "%s", event_at(index)->name);
    return result;
}

pfm_err_t pfm_get_full_event_name(pfmlib_event_t *event, char *name, size_t size)
{
    pfm_err_t result = check_request(event && event->num_masks == 0);

    if (result == PFMLIB_SUCCESS)
        result = pfm_get_event_name(event->event, name, size);
    if (result == PFMLIB_SUCCESS && strlen(event_at(event->event)->name) >= size)
        return PFMLIB_ERR_FULL;
    return result;
}

pfm_err_t pfm_get_event_code(unsigned int index, int *code)
{
    pfm_err_t result = check_request(index < table_size() && code);

    if (result == PFMLIB_SUCCESS)
        *code = (int)event_at(index)->code;
    return result;
}

pfm_err_t pfm_get_event_code_counter(unsigned int index, unsigned int counter, int *code)
{
    pfm_err_t result = check_request(index < table_size() &&
                                     register_index(counter, event_at(index)->counters) >= 0);

    return result ? result : pfm_get_event_code(index, code);
}

pfm_err_t pfm_get_event_counters(unsigned int index, pfmlib_regmask_t *counters)
{
    pfm_err_t result = check_request(index < table_size() && counters);

    if (result == PFMLIB_SUCCESS)
        pfm2_fill_regmask(event_at(index)->counters, counters);
    return result;
}

pfm_err_t pfm_get_event_description(unsigned int index, char **description)
{
    pfm_err_t result = check_request(index < table_size() && description);

    if (result != PFMLIB_SUCCESS)
        return result;
    *description = strdup(event_at(index)->description);
    return *description ? PFMLIB_SUCCESS : PFMLIB_ERR_NOMEM;
}

pfm_err_t pfm_get_num_event_masks(unsigned int index, unsigned int *count)
{
    pfm_err_t result = check_request(index < table_size() && count);

    if (result == PFMLIB_SUCCESS)
        *count = 0;
    return result;
}

pfm_err_t pfm_find_event_mask(unsigned int index, const char *name, unsigned int *mask)
{
    pfm_err_t result = check_request(index < table_size() && name && mask);

    return result ? result : PFMLIB_ERR_UMASK;
}

pfm_err_t pfm_get_event_mask_name(unsigned int index, unsigned int mask, char *name, size_t size)
{
    (void)index, (void)mask, (void)name, (void)size;
    return check_request(false);
}

pfm_err_t pfm_get_event_mask_code(unsigned int index, unsigned int mask, unsigned int *code)
{
    (void)index, (void)mask, (void)code;
    return check_request(false);
}

pfm_err_t pfm_get_event_mask_description(unsigned int index, unsigned int mask, char **description)
{
    (void)index, (void)mask, (void)description;
    return check_request(false);
}
