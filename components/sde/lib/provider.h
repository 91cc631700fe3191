/*
 * What libsde offers to the component sde. The two may come from different releases, so a change
 * here needs a new PROVIDER_NAME. Functions marked "any time" take no lock and allocate nothing.
 */
#ifndef TALLY_SDE_LIB_PROVIDER_H
#define TALLY_SDE_LIB_PROVIDER_H

#include <stdbool.h>
#include <sys/types.h>

#define SDE_PREFIX "sde:::"
#define PROVIDER_NAME "tally_sde_provider_2"

/* It lasts as long as the process, published or not. */
struct sde_event;

/* What the counters within a group that is a gauge showed at a client's last start or reset. */
enum { MAX_SDE_BASELINES = 4096 };

struct sde_baselines {
    int count;
    struct {
        const void *membership;
        long long value;
    } each[MAX_SDE_BASELINES];
};

struct sde_facts {
    const char *name, *description; /* they last */
    unsigned kind;                  /* TALLY_VALUE_ bits */
    unsigned era; /* how often it came back as another kind, with its total lost */
    bool is_published, is_group;
    bool has_value; /* it is published, or has kept its total */
};

/* The value of an absent event is 0. */
enum sde_outcome { SDE_READ, SDE_ABSENT, SDE_TOO_LARGE };

struct sde_provider {
    /* Any time. Blanks never matter, and case only between several matches. May be NULL. */
    struct sde_event *(*find)(const char *name);
    struct sde_facts (*inspect)(const struct sde_event *event);
    void (*list)(void (*visit)(const char *name, void *context), void *context);
    /* Adds to the number of clients. Without any, a withdrawal takes no last reading. */
    void (*count_clients)(int change);

    /* Any time. The baselines may be NULL, for zeros. */
    enum sde_outcome (*read)(struct sde_event *event, const struct sde_baselines *baselines,
                             long long *value);
    void (*rebase)(struct sde_event *event, struct sde_baselines *baselines);
    void (*write)(struct sde_event *event, long long value);
    void *(*copy_out)(struct sde_event *event);

    /*
     * Any time. A created counter has one alarm, which calls `ring` after each period for as long
     * as it has a thread. False if the event has none, or another owner holds it. A period of 0
     * gives it up. The first ring comes after `first` events.
     */
    bool (*set_alarm)(struct sde_event *event, void *owner, long long period, long long first,
                      void (*ring)(pid_t, int));
    void (*aim_alarm)(struct sde_event *event, pid_t tid, int signal);
};

__attribute__((visibility("default"))) extern const struct sde_provider tally_sde_provider_2;

/*
 * How tally stat gets the totals of another process. The variable holds lines: a file's path, then
 * event names. The process appends "INDEX KIND VALUE" lines to the file.
 */
#define SDE_EXPORT_VARIABLE "TALLY_STAT_SDE"

#endif
