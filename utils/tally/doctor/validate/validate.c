/* Pairs the available events with the kernels, and judges what they count. */
#include "validate.h"

#include "utils/common/events.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/common/program.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum verdict { PASS, FAIL, DEAD, ERROR, ESTIMATE, SCALED, SKIPPED };

static const char *const verdict_names[] = {"pass",     "FAIL",   "DEAD",   "ERROR",
                                            "estimate", "scaled", "skipped"};

struct check {
    const struct kernel *kernel;
    struct expectation expected;
    struct measurement measured;
    const char *obstacle; /* why the kernel did not run; NULL if it did */
    struct check *next;
};

struct subject {
    char name[PAPI_HUGE_STR_LEN], note[PAPI_HUGE_STR_LEN];
    bool is_estimate;
    struct check *checks, **checks_end;
    struct subject *next;
};

struct totals {
    int passed, failed, not_validated;
};

static struct subject **add_subject(struct subject **end, const char *name, const char *note,
                                    bool is_estimate)
{
    struct subject *subject = *end = allocate(1, sizeof *subject);

    snprintf(subject->name, sizeof subject->name, "%s", name);
    snprintf(subject->note, sizeof subject->note, "%s", note);
    subject->is_estimate = is_estimate;
    subject->checks_end = &subject->checks;
    return &subject->next;
}

static struct subject *list_subjects(void)
{
    struct subject *first = NULL, **end = &first;
    struct event event;

    for (struct event_walk walk = walk_presets(); walk_on(&walk);) {
        inspect_event(walk.code, TEST_BY_OPENING, &event);
        if (event.is_available)
            end = add_subject(end, event.info.symbol, event.info.note, event.is_estimate);
    }
    /* Every backend has these, so one that is missing is an error to show. */
    for (const char *const *name = software_events; *name; name++)
        end = add_subject(end, *name, "", false);
    return first;
}

static void run_kernel(const struct kernel *kernel, struct subject *subjects)
{
    struct chase chase = {0};
    const char *obstacle = NULL;
    bool is_laid = false;

    if (kernel->is_supported && !kernel->is_supported())
        return;
    for (struct subject *subject = subjects; subject; subject = subject->next) {
        struct expectation expected = expect_count(subject->name, subject->note, kernel);
        if (!expected.is_known)
            continue;
        /* Building a large pointer chase takes a second, so it waits until an event needs it. */
        if (!is_laid)
            obstacle = lay_chase(kernel, &chase);
        is_laid = true;
        struct check *check = *subject->checks_end = allocate(1, sizeof *check);
        subject->checks_end = &check->next;
        *check = (struct check){.kernel = kernel, .expected = expected, .obstacle = obstacle};
        if (!obstacle)
            check->measured = measure_kernel(subject->name, kernel);
    }
    free_chase(&chase);
}

static long long over_all_rounds(double per_round, const struct check *check)
{
    double total = per_round * (double)rounds_for(check->kernel);

    return (long long)(total < 0 ? total - 0.5 : total + 0.5);
}

static enum verdict judge(const struct subject *subject, const struct check *check,
                          const char **reason)
{
    const struct measurement *measured = &check->measured;
    bool has_moved = false, had_to_move = false;

    for (const struct check *other = subject->checks; other; other = other->next) {
        has_moved |= other->measured.has_moved;
        had_to_move |= !other->obstacle && other->expected.lowest > 0;
    }
    *reason = check->obstacle ? check->obstacle : measured->error;
    if (**reason)
        return check->obstacle ? SKIPPED : ERROR;
    if (measured->quality == TALLY_NOT_COUNTED) {
        *reason = "it never got a counter";
        return ERROR;
    }
    if (subject->is_estimate || measured->quality == TALLY_ESTIMATED)
        return ESTIMATE;
    if (measured->quality == TALLY_SCALED) {
        *reason = "it had a counter only part of the time; stop other users of the PMU";
        return SCALED;
    }
    /* A dead counter would pass wherever 0 is right. */
    if (had_to_move && !has_moved)
        return DEAD;
    if (measured->count < over_all_rounds(check->expected.lowest, check) ||
        measured->count > over_all_rounds(check->expected.highest, check))
        return FAIL;
    if (had_to_move)
        return PASS;
    *reason = "no kernel ran that would tell it from a dead counter";
    return SKIPPED;
}

static json_t *check_json(const struct subject *subject, const struct check *check,
                          struct totals *totals)
{
    const struct expectation *expected = &check->expected;
    const char *reason;
    enum verdict verdict = judge(subject, check, &reason);
    bool has_failed = verdict == FAIL || verdict == DEAD || verdict == ERROR;

    totals->passed += verdict == PASS;
    totals->failed += has_failed;
    totals->not_validated += verdict != PASS && !has_failed;
    return JSON_MEMBERS(
        {"event", json_text(subject->name)}, {"kernel", json_text(check->kernel->name)},
        {"rounds", json_integer(rounds_for(check->kernel))},
        {"expected",
         expected->is_exact ? json_integer(over_all_rounds(expected->count, check)) : json_null()},
        {"lowest", json_integer(over_all_rounds(expected->lowest, check))},
        {"highest", json_integer(over_all_rounds(expected->highest, check))},
        {"measured",
         check->obstacle || verdict == ERROR ? json_null() : json_integer(check->measured.count)},
        {"verdict", json_text(verdict_names[verdict])}, {"reason", json_text_or_null(reason)},
        {"note", json_text_or_null(subject->note)});
}

static void free_subjects(struct subject *subject)
{
    while (subject) {
        struct subject *next = subject->next;
        for (struct check *check = subject->checks, *later; check; check = later) {
            later = check->next;
            free(check);
        }
        free(subject);
        subject = next;
    }
}

/* A migration would lose the caches' contents. The first CPU is the one whose caches the library
 * describes. */
static int stay_on_first_cpu(void)
{
    cpu_set_t cpus;
    size_t cpu = 0;

    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        while (cpu < CPU_SETSIZE - 1 && !CPU_ISSET(cpu, &cpus))
            cpu++;
        CPU_ZERO(&cpus);
        CPU_SET(cpu, &cpus);
        sched_setaffinity(0, sizeof cpus, &cpus);
    }
    return sched_getcpu();
}

static const char *limitation(const struct subject *subjects)
{
    if (!processor_kernels[0].name)
        return "Hardware events have kernels only on x86-64 and arm64, so no preset was validated.";
    for (const struct subject *subject = subjects; subject; subject = subject->next) {
        int code;
        if (!subject->is_estimate && PAPI_event_name_to_code(subject->name, &code) == PAPI_OK &&
            IS_PRESET(code))
            return "";
    }
    return "No preset has a hardware counter here; 'tally doctor' says why.";
}

bool validate_counters(bool as_json)
{
    json_t *document = json_object(), *checks = json_array(), *no_kernel = json_array();
    struct totals totals = {0};

    start_library();
    struct subject *subjects = list_subjects();
    json_put(document, "cpu", json_integer(stay_on_first_cpu()));
    for (const struct kernel *kernel = processor_kernels; kernel->name; kernel++)
        run_kernel(kernel, subjects);
    for (const struct kernel *kernel = system_kernels; kernel->name; kernel++)
        run_kernel(kernel, subjects);
    for (const struct subject *subject = subjects; subject; subject = subject->next) {
        if (!subject->checks)
            json_push(no_kernel, json_text(subject->name));
        for (const struct check *check = subject->checks; check; check = check->next)
            json_push(checks, check_json(subject, check, &totals));
    }
    json_put(document, "passed", json_integer(totals.passed));
    json_put(document, "failed", json_integer(totals.failed));
    json_put(document, "not_validated", json_integer(totals.not_validated));
    json_put(document, "limitation", json_text_or_null(limitation(subjects)));
    json_put(document, "checks", checks);
    json_put(document, "no_kernel", no_kernel);
    free_subjects(subjects);
    if (as_json) {
        print_json(document);
    } else {
        print_validation(document);
        json_decref(document);
    }
    return totals.failed == 0 && totals.passed > 0;
}
