/* What each preset means, whatever the CPU. */
#ifndef TALLY_EVENTS_PRESET_CATALOG_H
#define TALLY_EVENTS_PRESET_CATALOG_H

/* PAPI 7.3 has two more than papiStdEventDefs.h. */
enum { PRESET_COUNT = 110 };

struct preset {
    const char *name;
    const char *short_description;
    const char *description;
    unsigned classes; /* PAPI_PRESET_BIT_... */
};

extern const struct preset preset_catalog[PRESET_COUNT];

#endif
