/*
 * A sampling format. This one keeps no samples at all, but a histogram: it adds up the page faults
 * of each instruction, and prints the instructions with the most.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tally.h>
#include <unistd.h>

enum { PERIOD = 10, MAX_PLACES = 64, SHOWN_PLACES = 2, ROUNDS = 10 };

struct histogram {
    struct place {
        unsigned long long ip, faults;
    } places[MAX_PLACES];
    unsigned long long elsewhere, lost_records;
};

static void add_sample(struct histogram *histogram, const struct tally_record *record)
{
    for (struct place *place = histogram->places; place < histogram->places + MAX_PLACES; place++)
        if (!place->faults || place->ip == record->as.sample.ip) {
            place->ip = record->as.sample.ip;
            place->faults += record->as.sample.period;
            return;
        }
    histogram->elsewhere += record->as.sample.period;
}

static void histogram_format(void *context, const struct tally_record *const *records, int count)
{
    struct histogram *histogram = context;

    for (int i = 0; i < count; i++)
        if (records[i]->kind == TALLY_RECORD_SAMPLE)
            add_sample(histogram, records[i]);
        else if (records[i]->kind == TALLY_RECORD_LOSS)
            histogram->lost_records += records[i]->as.loss.records;
}

static int most_first(const void *left, const void *right)
{
    const struct place *a = left, *b = right;

    return (a->faults < b->faults) - (a->faults > b->faults);
}

static void check(int status)
{
    if (status >= PAPI_OK)
        return;
    fprintf(stderr, "sample_format: %s\n", tally_last_error());
    exit(EXIT_FAILURE);
}

/* Writes to 300 new pages, and reads 100 others. */
static void work(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, 400 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        exit(EXIT_FAILURE);
    for (size_t i = 0; i < 300; i++)
        memory[i * page] = 1;
    for (size_t i = 300; i < 400; i++)
        (void)memory[i * page];
    munmap((void *)memory, 400 * page);
}

int main(void)
{
    static struct histogram histogram;
    const struct tally_sampler_options options = {.size = sizeof options,
                                                  .format = histogram_format,
                                                  .context = &histogram,
                                                  .periods = (const unsigned long long[]){PERIOD}};
    struct tally_sampler *sampler;
    int set = PAPI_NULL;

    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_create_eventset(&set));
    check(PAPI_add_named_event(set, "page-faults"));
    check(tally_sampler_open(set, &options, &sampler));
    for (int round = 0; round < ROUNDS; round++) {
        work();
        check(tally_sampler_drain(sampler, 0));
    }
    check(tally_sampler_close(sampler));

    qsort(histogram.places, MAX_PLACES, sizeof *histogram.places, most_first);
    for (int i = 0; i < MAX_PLACES; i++)
        if (i < SHOWN_PLACES)
            printf("%6llu faults at %#llx\n", histogram.places[i].faults, histogram.places[i].ip);
        else
            histogram.elsewhere += histogram.places[i].faults;
    printf("%6llu faults elsewhere\n%6llu records lost\n", histogram.elsewhere,
           histogram.lost_records);
    return 0;
}
