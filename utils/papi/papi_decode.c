/* Prints the definitions of the presets as CSV. */
#include "utils/common/events.h"
#include "utils/common/json_output.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/common/quoting.h"

#include <stdio.h>

static struct {
    bool only_available, json;
} asked;

static const struct utility_option options[] = {
    {'a', "avail", "list only what this machine counts", .flag = &asked.only_available},
    JSON_OPTION(&asked.json),
    {0},
};

static const struct utility utility = {
    .purpose = "Prints as CSV how each preset is made from native events on this machine.",
    .options = options};

static void print_record(const PAPI_event_info_t *info)
{
    const char *const words[] = {info->symbol, info->derived, info->postfix};
    const char *const prose[] = {info->short_descr, info->long_descr, info->note};

    for (int i = 0; i < LENGTH_OF(words); i++) {
        fputs(i ? "," : "", stdout);
        print_csv_word(stdout, words[i]);
    }
    for (int i = 0; i < LENGTH_OF(prose); i++) {
        putchar(',');
        if (*prose[i])
            print_csv_quoted(stdout, prose[i]);
    }
    for (unsigned term = 0; term < info->count; term++) {
        putchar(',');
        print_csv_word(stdout, info->name[term]);
    }
    putchar('\n');
}

static bool next_shown(struct event_walk *walk, struct event *preset)
{
    while (walk_on(walk)) {
        inspect_event(walk->code, TEST_BY_OPENING, preset);
        if (preset->is_available || !asked.only_available)
            return true;
    }
    return false;
}

int main(int argc, char **argv)
{
    struct event_walk walk = walk_presets();
    struct event preset;

    parse_options(&utility, argc, argv);
    start_library();
    if (asked.json) {
        json_t *presets = json_array();
        while (next_shown(&walk, &preset))
            json_push(presets, event_json(&preset));
        print_machine_json("events", presets);
    } else {
        puts("name,derived,postfix,short_descr,long_descr,note,[native,...]\n");
        while (next_shown(&walk, &preset))
            print_record(&preset.info);
    }
    return finish_program();
}
