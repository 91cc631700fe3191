/* The reports that PAPI itself writes. They have no totals, no quality and no time of day. */
#include "fields.h"

#include <stdlib.h>
#include <string.h>

static void read_entries(struct report_file *file, int thread, const struct node *entries)
{
    /* A tool that sorts keys puts "10" before "2". */
    struct numbered *sorted = allocate(node_count(entries), sizeof *sorted);
    size_t first = file->record_count, count = 0;

    if (!node_is(entries, NODE_OBJECT))
        REFUSE(file, "a thread has no 'regions'");
    FOR_EACH_NODE(entry, entries)
        sorted[count++] = (struct numbered){
            as_index(file, parse_amount(file, entry->key, entry->key), entry->key), entry};
    qsort(sorted, count, sizeof *sorted, by_number);
    for (size_t i = 0; i < count && !file->why_unusable; i++) {
        const struct node *entry = sorted[i].value;
        struct numbered wanted = {.number = index_at(file, entry, "parent_region_id")};
        struct numbered *parent = bsearch(&wanted, sorted, i, sizeof *sorted, by_number);
        struct record record = {
            .name = node_text_at(entry, "name"),
            .thread = thread,
            .recorder = thread,
            .calls = node_at(entry, "region_count") ? count_at(file, entry, "region_count") : 1,
            .time_ns =
                value_of(file, node_at(entry, "real_time_nsec"), "region_value", "real_time_nsec")};

        if (wanted.number != NO_PARENT && !parent)
            REFUSE(file, "a region's parent is not an earlier region");
        read_readings(file, &record, entry, "region_value");
        add_record(file, record,
                   parent && wanted.number != NO_PARENT ? (long)first + (parent - sorted)
                                                        : NO_PARENT);
    }
    free(sorted);
}

void read_papi_7(struct report_file *file, const struct node *threads)
{
    int count = 0;

    FOR_EACH_NODE(thread, threads)
        read_entries(file, count++, node_at(thread, "regions"));
}

/* PAPI 6 defines no events, and every region has them all. */
static void find_events(struct report_file *file, const struct node *region)
{
    if (node_count(region) > MAX_EVENTS) {
        REFUSE(file, "it has more than %d events", MAX_EVENTS);
        return;
    }
    file->events = allocate(node_count(region), sizeof *file->events);
    FOR_EACH_NODE(value, region)
        if (strcmp(value->key, "region_count") != 0 && strcmp(value->key, "cycles") != 0)
            file->events[file->event_count++] =
                (struct file_event){keep_text(file, value->key), .scale = 1};
}

/* Its regions do not nest, and their time is in cycles at the nominal rate. After PAPI_hl_read a
 * value is an object, which has the region's own under "total". */
void read_papi_6(struct report_file *file, const struct node *document)
{
    amount mhz = amount_at(file, document, "cpu in mhz");
    int count = 0;

    FOR_EACH_NODE(thread, node_at(document, "threads")) {
        if (!node_is(node_at(thread, "regions"), NODE_ARRAY))
            REFUSE(file, "a thread has no 'regions'");
        FOR_EACH_NODE(named, node_at(thread, "regions")) {
            const struct node *region = node_is(named, NODE_OBJECT) ? node_next(named, NULL) : NULL;
            amount cycles = value_of(file, node_at(region, "cycles"), "total", "cycles");
            struct record record = {.name = region ? region->key : NULL,
                                    .thread = count,
                                    .recorder = count,
                                    .calls = count_at(file, region, "region_count"),
                                    .time_ns = mhz >= 1 ? cycles * 1000 / mhz : 0};
            if (!file->events)
                find_events(file, region);
            read_readings(file, &record, region, "total");
            add_record(file, record, NO_PARENT);
        }
        count++;
    }
}
