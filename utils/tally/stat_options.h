/* The command line of tally stat. */
#ifndef TALLY_COMMAND_STAT_OPTIONS_H
#define TALLY_COMMAND_STAT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Without repeats, in the order of arrival. */
struct id_list {
    int *each;
    size_t count;
};

struct stat_options {
    char **command;         /* NULL if there is none */
    char *events, *metrics; /* lists for text_next_event */
    struct id_list pids, cpus;
    bool user_only, all_cpus, per_thread, per_cpu, csv, json;
    int interval_ms, interval_limit; /* 0 for none */
    int repeats;
    const char *output;
};

/* Exits on a mistake. */
struct stat_options stat_parse_options(int argc, char **argv);

/* Whether the command is what is counted. Otherwise it only says for how long. */
static inline bool stat_counts_command(const struct stat_options *options)
{
    return !options->pids.count && !options->cpus.count;
}

#endif
