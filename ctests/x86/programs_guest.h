/* The emulated x86 CPU that a test runs on, and the tally command there. */
#ifndef TALLY_CTESTS_X86_PROGRAMS_GUEST_H
#define TALLY_CTESTS_X86_PROGRAMS_GUEST_H

#include <jansson.h>

/* Models that should count alike share a bit. */
enum {
    SKYLAKE = 1 << 0,
    ICE_LAKE = 1 << 1,
    RAPIDS = 1 << 2,
    ALDER_LAKE = 1 << 3,
    BIG_ONLY = 1 << 4, /* Alder Lake with no small cores */
    ZEN3 = 1 << 5,
    ZEN4 = 1 << 6,
    ZEN5 = 1 << 7,
    XEON = SKYLAKE | ICE_LAKE | RAPIDS,
    BIG_CORES = XEON | BIG_ONLY,
    INTEL = BIG_CORES | ALDER_LAKE,
    ZEN = ZEN3 | ZEN4 | ZEN5,
    ANY_MODEL = INTEL | ZEN,
};

/* Each returns the model's bit, and skips the test outside the x86 guest. */
int need_x86_guest(void);
int need_x86_model(void); /* also with another backend than perf_event */

/* Runs the body in a child process on each CPU in turn, and so on each kind of core. */
void on_each_core(void (*body)(void *), void *argument);

/* Runs this build's tally, which must succeed, and returns what it prints. */
json_t *run_tally(const char *const arguments[]);

/* The entry with that name in one of the document's arrays, or NULL. */
json_t *entry_named(const json_t *document, const char *array, const char *name);

#endif
