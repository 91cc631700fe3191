/* Lists the preset events, and says why each missing one is missing. */
#include "utils/common/events.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <stdio.h>
#include <string.h>

static struct {
    bool only_available, check, detail, json;
    bool in_class[PAPI_PRESET_ENUM_FP + 1]; /* by position in event_type */
    const char *event;
} asked;

#define CLASS_OPTION(name, class, events)                                                          \
    {                                                                                              \
        0, name, "list " events " events", .flag = &asked.in_class[PAPI_PRESET_ENUM_##class]       \
    }

static const struct utility_option options[] = {
    {'a', "avail", "list only what this machine counts", .flag = &asked.only_available},
    {'c', "check", "the same, and try each in an event set", .flag = &asked.check},
    {'d', "detail", "show how each preset is defined", .flag = &asked.detail},
    {'e', "event", "describe one event of any kind", .argument = "NAME", .text = &asked.event},
    JSON_OPTION(&asked.json),
    CLASS_OPTION("br", BR, "branch"),
    CLASS_OPTION("cache", CACH, "cache"),
    CLASS_OPTION("cnd", CND, "conditional"),
    CLASS_OPTION("fp", FP, "floating-point"),
    CLASS_OPTION("ins", INS, "instruction"),
    CLASS_OPTION("idl", IDL, "stall and idle"),
    CLASS_OPTION("l1", L1, "level 1 cache"),
    CLASS_OPTION("l2", L2, "level 2 cache"),
    CLASS_OPTION("l3", L3, "level 3 cache"),
    CLASS_OPTION("mem", MEM, "memory"),
    CLASS_OPTION("msc", MSC, "miscellaneous"),
    CLASS_OPTION("tlb", TLB, "TLB"),
    {0},
};

#define TITLE "Preset events, and the machine that counts them."

static const struct utility utility = {
    .purpose = "Lists the preset events: which ones this machine counts, and why not the others.",
    .options = options};

/* Many presets share a reason, so a row holds only its number. */
struct summary {
    int possible, available, derived, estimates;
    int reason_count;
    struct {
        char text[PAPI_HUGE_STR_LEN];
        int presets;
    } reasons[PAPI_MAX_PRESET_EVENTS];
};

static enum event_test asked_test(void)
{
    return asked.check ? TEST_BY_ADDING : TEST_BY_OPENING;
}

static bool is_in_asked_class(const struct event *preset)
{
    unsigned classes = 0;

    for (unsigned bit = 0; bit < LENGTH_OF(asked.in_class); bit++)
        classes |= (unsigned)asked.in_class[bit] << bit;
    return !classes || (classes & preset->info.event_type);
}

static bool is_shown(const struct event *preset)
{
    return preset->is_available || !asked.only_available;
}

/* Returns the number of the preset's reason, from 1, or 0 if it is available. */
static int add_to_summary(struct summary *summary, const struct event *preset)
{
    int index = 0;

    summary->possible++;
    summary->available += preset->is_available;
    summary->derived += preset->is_derived;
    summary->estimates += preset->is_estimate;
    if (preset->is_available)
        return 0;
    while (index < summary->reason_count &&
           strcmp(summary->reasons[index].text, preset->why_missing) != 0)
        index++;
    if (index == summary->reason_count)
        memcpy(summary->reasons[summary->reason_count++].text, preset->why_missing,
               sizeof preset->why_missing);
    summary->reasons[index].presets++;
    return index + 1;
}

/*
 * Scripts search the listing for names and numbers, so the explanations go to stderr. With -a they
 * are left out: a reason may name a preset, and some scripts search both streams.
 */
static void print_summary(const struct summary *summary)
{
    print_rule('-');
    for (int i = 0; i < summary->reason_count && !asked.only_available; i++)
        print_remark("[%d] %3d missing: %s", i + 1, summary->reasons[i].presets,
                     summary->reasons[i].text);
    if (summary->estimates)
        print_remark("Estimates, not counts: %d. TALLY_ESTIMATES=0 turns them off.",
                     summary->estimates);
    if (asked.only_available)
        printf("Of %d available events, %d are derived.\n", summary->available, summary->derived);
    else
        printf("Of %d possible events, %d are available, of which %d are derived.\n",
               summary->possible, summary->available, summary->derived);
}

static const char *yes_or_no(bool answer)
{
    return answer ? "Yes" : "No";
}

static void print_row(const struct event *preset, int reason)
{
    printf("%-12s %#x  ", preset->info.symbol, preset->info.event_code);
    if (!asked.only_available)
        printf("%-6s", yes_or_no(preset->is_available));
    printf("%-5s%s%s", yes_or_no(preset->is_derived), preset->is_estimate ? "[ESTIMATE] " : "",
           preset->info.long_descr);
    if (*event_caveat(preset))
        printf(" (%s)", event_caveat(preset));
    if (reason)
        printf(" [%d]", reason);
    putchar('\n');
}

static void print_term(const PAPI_event_info_t *info, unsigned term)
{
    printf(" Native Code[%u]: %#x |%s|\n", term, info->code[term], info->name[term]);
}

static void print_definition(const PAPI_event_info_t *info)
{
    printf("%s\t%#x\t%u\t|%s|\n", info->symbol, info->event_code, info->count, info->short_descr);
    printf(" |%s|\n |%s|\n |%s|\n |%s|\n", info->long_descr, info->note, info->derived,
           info->postfix);
    for (unsigned term = 0; term < info->count; term++)
        print_term(info, term);
}

static void print_column_titles(void)
{
    if (asked.detail)
        puts("Symbol       Event Code Count   |Short Description|\n |Long Description|\n"
             " |Developer's Notes|\n |Derived|\n |PostFix|\n Native Code[n]: <hex> |name|");
    else
        printf("    Name        Code    %sDeriv Description (Note)\n",
               asked.only_available ? "" : "Avail ");
}

/* Each has a reason of its own, which follows its row. */
static void print_user_events(void)
{
    struct event event;
    bool has_heading = false;

    for (struct event_walk walk = walk_user_events(); walk_on(&walk);) {
        inspect_event(walk.code, asked_test(), &event);
        if (!is_in_asked_class(&event) || !is_shown(&event))
            continue;
        if (!has_heading) {
            print_banner("  User Defined Events");
            print_column_titles();
        }
        has_heading = true;
        if (asked.detail) {
            print_definition(&event.info);
            continue;
        }
        print_row(&event, 0);
        if (!event.is_available)
            print_remark("    missing: %s", event.why_missing);
    }
}

static void print_presets(void)
{
    static struct summary summary;
    struct event preset;

    print_banner("  PAPI Preset Events");
    print_column_titles();
    for (struct event_walk walk = walk_presets(); walk_on(&walk);) {
        inspect_event(walk.code, asked_test(), &preset);
        if (!is_in_asked_class(&preset))
            continue;
        int reason = add_to_summary(&summary, &preset);
        if (is_shown(&preset) && asked.detail)
            print_definition(&preset.info);
        else if (is_shown(&preset))
            print_row(&preset, reason);
    }
    print_user_events();
    print_summary(&summary);
}

static void print_preset_fields(const PAPI_event_info_t *info)
{
    printf("%-30s%u\n", "Number of Native Events:", info->count);
    printf("%-29s|%s|\n", "Short Description:", info->short_descr);
    printf("%-29s|%s|\n", "Long Description:", info->long_descr);
    printf("%-29s|%s|\n", "Developer's Notes:", info->note);
    printf("%-29s|%s|\n", "Derived Type:", info->derived);
    printf("%-29s|%s|\n", "Postfix Processing String:", info->postfix);
    for (unsigned term = 0; term < info->count; term++) {
        struct event native;
        inspect_event((int)info->code[term], TEST_BY_OPENING, &native);
        print_term(info, term);
        printf(" Native Event Description: |%s|\n", native.info.long_descr);
    }
}

static void print_event(const struct event *event)
{
    printf("%-30s%s\n", "Event name:", event->info.symbol);
    printf("%-30s%#x\n", "Event Code:", event->info.event_code);
    if (!IS_NATIVE(event->code))
        print_preset_fields(&event->info);
    else
        printf("%-29s|%s|\n", "Description:", event->info.long_descr);
    if (event->is_available)
        printf("%-30s%s\n", "Available:", event->is_estimate ? "Yes [ESTIMATE]" : "Yes");
    else
        printf("%-30sNo: %s\n", "Available:", event->why_missing);
    /* Scripts search for these words. */
    if (!event->is_available && IS_PRESET(event->code))
        printf("\nPRESET event %s is NOT available on this architecture!\n\n", event->info.symbol);
    print_rule('-');
}

static void push_events(json_t *events, struct event_walk walk)
{
    struct event event;

    while (walk_on(&walk)) {
        inspect_event(walk.code, asked_test(), &event);
        if (is_in_asked_class(&event) && is_shown(&event))
            json_push(events, event_json(&event));
    }
}

static void show_one(const char *name)
{
    struct event event;

    inspect_named_event(name, asked_test(), &event);
    if (asked.json) {
        print_machine_json("event", event_json(&event));
    } else {
        print_machine_header(TITLE);
        print_event(&event);
    }
}

static void show_all(void)
{
    if (asked.json) {
        json_t *events = json_array();
        push_events(events, walk_presets());
        push_events(events, walk_user_events());
        print_machine_json("events", events);
    } else {
        print_machine_header(TITLE);
        print_presets();
    }
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    asked.only_available |= asked.check;
    start_library();
    if (asked.event)
        show_one(asked.event);
    else
        show_all();
    return finish_program();
}
