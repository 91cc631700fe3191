#include "perf/modifiers.h"

#include "base/compiler.h"
#include "base/text.h"
#include "perf/precise.h"

#include <stdlib.h>
#include <string.h>

/* libpfm4 takes either before a qualifier. */
#define SEPARATORS ":."

enum { HIGHEST_CPU = 999999 };

enum qualifier { USER, KERNEL, HYPERVISOR, GUEST, HOST, NO_EFFECT, PRECISE, CPU, RATE };

/*
 * A period or frequency is for samples, which have calls of their own. excl and pinned guard
 * against counts that are silently short, and those are marked here.
 */
static const struct {
    const char *name;
    enum qualifier meaning;
} qualifiers[] = {
    {"u", USER},          {"k", KERNEL},       {"h", HYPERVISOR},     {"mg", GUEST},
    {"mh", HOST},         {"excl", NO_EFFECT}, {"pinned", NO_EFFECT}, {"hw_smpl", NO_EFFECT},
    {"precise", PRECISE}, {"cpu", CPU},        {"period", RATE},      {"freq", RATE},
};

/* Which of the levels, the guest and the host were named, and which of those are wanted. */
struct choices {
    unsigned named, wanted;
};

static void choose(struct choices *choices, enum qualifier what, bool is_wanted)
{
    choices->named |= 1U << what;
    choices->wanted |= (unsigned)is_wanted << what;
}

/* The text is empty, or begins with the equals sign. -1 if it is no value of that qualifier. */
static long long value_of(enum qualifier meaning, const char *text, size_t length)
{
    char *end;

    if (!length)
        return meaning <= PRECISE ? 1 : -1;
    if (meaning <= NO_EFFECT)
        return length != 2 ? -1 : strchr("1yYtT", text[1]) ? 1 : strchr("0nNfF", text[1]) ? 0 : -1;
    long long value = strtoll(text + 1, &end, 0);
    if (text[1] < '0' || text[1] > '9' || end != text + length)
        return -1;
    return (meaning == PRECISE && value > HIGHEST_PRECISION) ||
                   (meaning == CPU && value > HIGHEST_CPU)
               ? -1
               : value;
}

static bool take_qualifier(const char *text, size_t length, struct choices *choices,
                           struct perf_encoding *encoding)
{
    for (int i = 0; i < LENGTH_OF(qualifiers); i++) {
        enum qualifier meaning = qualifiers[i].meaning;
        const char *rest = text_after(text, qualifiers[i].name);
        if (!rest || (rest != text + length && *rest != '='))
            continue;
        long long value = value_of(meaning, rest, (size_t)(text + length - rest));
        if (value < 0)
            return false;
        if (meaning <= HOST)
            choose(choices, meaning, value);
        if (meaning == PRECISE)
            encoding->attr.precise_ip = (unsigned)value & HIGHEST_PRECISION;
        if (meaning == CPU) {
            encoding->has_cpu = true;
            encoding->cpu = (int)value;
        }
        return true;
    }
    return false;
}

/* perf's letters run together. Only the capital H means the host. */
static bool take_letters(const char *text, size_t length, struct choices *choices,
                         struct perf_event_attr *attr)
{
    for (const char *end = text + length; text < end;) {
        char letter = *text++;
        enum qualifier meaning = strchr("uU", letter)   ? USER
                                 : strchr("kK", letter) ? KERNEL
                                 : letter == 'h'        ? HYPERVISOR
                                 : letter == 'G'        ? GUEST
                                 : letter == 'H'        ? HOST
                                                        : NO_EFFECT;
        if (meaning == NO_EFFECT && !strchr("pPDW", letter))
            return false;
        if (letter == 'P')
            attr->precise_ip = HIGHEST_PRECISION;
        else if (letter == 'p' && attr->precise_ip < HIGHEST_PRECISION)
            attr->precise_ip++;
        bool is_off = meaning <= HYPERVISOR && text_after(text, "=0");
        if (is_off || (meaning <= HYPERVISOR && text_after(text, "=1")))
            text += 2;
        if (meaning != NO_EFFECT)
            choose(choices, meaning, !is_off);
    }
    return true;
}

enum { LEVELS = 1 << USER | 1 << KERNEL | 1 << HYPERVISOR };

static void apply(struct choices choices, struct perf_encoding *encoding)
{
    struct perf_event_attr *attr = &encoding->attr;
    bool wants_guest = choices.wanted & 1 << GUEST, wants_host = choices.wanted & 1 << HOST;

    if (choices.named & (1 << GUEST | 1 << HOST)) {
        attr->exclude_host = wants_guest && !wants_host;
        attr->exclude_guest = wants_host && !wants_guest;
    }
    if (!(choices.named & LEVELS))
        return;
    /* A name that only switches other levels off leaves user mode, as in PAPI. */
    if (!(choices.wanted & LEVELS) && !(choices.named & 1 << USER))
        choose(&choices, USER, true);
    encoding->has_domain = true;
    attr->exclude_user = !(choices.wanted & 1 << USER);
    attr->exclude_kernel = !(choices.wanted & 1 << KERNEL);
    attr->exclude_hv = !(choices.wanted & 1 << HYPERVISOR);
}

bool perf_parse_modifiers(const char *text, struct perf_encoding *encoding)
{
    struct choices choices = {0};

    perf_attr_set_domain(&encoding->attr, 0);
    for (size_t length; *(text += *text == ':'); text += length + (text[length] == '.')) {
        length = strcspn(text, SEPARATORS);
        /* libpfm4 would take the capital H for the hypervisor. */
        bool is_taken =
            (*text != 'H' || length > 1) && take_qualifier(text, length, &choices, encoding);
        if (!length || (!is_taken && !take_letters(text, length, &choices, &encoding->attr)))
            return false;
    }
    apply(choices, encoding);
    return true;
}

void perf_mend_modifiers(const char *name, struct perf_encoding *encoding)
{
    const struct perf_event_attr *attr = &encoding->attr;
    struct choices choices = {0};

    /* libpfm4 has judged the rest, some of which are unit masks. */
    while (*(name += strcspn(name, SEPARATORS))) {
        name++;
        take_qualifier(name, strcspn(name, SEPARATORS), &choices, &(struct perf_encoding){0});
    }
    if (!attr->exclude_user || !attr->exclude_kernel || choices.wanted & LEVELS)
        choices.named &= ~(unsigned)LEVELS;
    apply(choices, encoding);
}
