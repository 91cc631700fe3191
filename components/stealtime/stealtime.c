/* The time for which the hypervisor kept this machine's CPUs waiting, from /proc/stat. */
#include "../common/file_events.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TABLE "/proc/stat"

/* The lines are "cpu" and then "cpu0" upward. PAPI numbers the CPUs from 1. */
static bool offer_line(char *line, void *search)
{
    enum { STEAL_COLUMN = 7, US_PER_SECOND = 1000000 };
    const char *rest = tally_host->text_after(line, "cpu");
    char name[PAPI_MIN_STR_LEN] = "stealtime:::TOTAL";
    struct file_event event = {name,
                               TABLE,
                               "Time stolen from all CPUs",
                               "us",
                               .column = STEAL_COLUMN,
                               .factor = (uint32_t)(US_PER_SECOND / sysconf(_SC_CLK_TCK))};

    if (!rest)
        return false;
    snprintf(event.key, sizeof event.key, "%.*s ", (int)strcspn(line, " "), line);
    if (*rest != ' ') {
        snprintf(name, sizeof name, "stealtime:::CPU%u",
                 (unsigned)tally_host->text_to_count(&rest) + 1);
        event.description = "Time stolen from one CPU";
    }
    file_offer(search, &event);
    return true;
}

static int walk(struct file_search *search)
{
    return table_visit(TABLE, offer_line, search);
}

FILE_COMPONENT(stealtime, "The time that the hypervisor gave to other machines", walk,
               TABLE " cannot be read", .example = "stealtime:::TOTAL, or CPU1 upward");
