#include "perf/vendor_events.h"

#include "base/text.h"

#include <string.h>

/* The events follow the head and an empty line, in the order of text_compare. */
static const char *first_event(const struct data_file *list)
{
    return list->size ? list->text + strlen(list->head) + 1 : list->text;
}

/* Stores the line, cut into its name and the rest, and returns the rest. */
static char *split_line(const char *start, char line[TABLE_LINE_SIZE])
{
    text_copy(line, (size_t)(strchrnul(start, '\n') - start) + 1, start);
    char *blank = strchrnul(line, ' ');
    bool has_rest = *blank;
    *blank = '\0';
    return blank + has_rest;
}

/* As text_compare, with the name at the start of a line. */
static int compare_with_line(const char *name, const char *line)
{
    for (;; name++, line++) {
        int order = text_lower(*name) - (*line == ' ' ? 0 : text_lower(*line));
        if (order || !*name)
            return order;
    }
}

char *vendor_event_find(const char *name, char line[TABLE_LINE_SIZE])
{
    const struct data_file *list = cpu_table_of_vendor();

    for (const char *low = first_event(list), *high = list->text + list->size; low < high;) {
        const char *start = (char *)memrchr(low - 1, '\n', (size_t)(high - low) / 2 + 1) + 1;
        int order = compare_with_line(name, start);
        if (order == 0)
            return split_line(start, line);
        if (order < 0)
            high = start;
        else
            low = strchrnul(start, '\n') + 1;
    }
    return NULL;
}

static bool is_word(const char *text, const char *word)
{
    const char *rest = text_may_match(text, word) ? text_after(text, word) : NULL;

    return rest && *rest <= ' ';
}

/* `numbers` counts those that the part has had. */
static bool read_word(const char *word, struct vendor_event *event, int *numbers)
{
    if (*word >= '0' && *word <= '9') {
        *(++*numbers == 1 ? &event->config : &event->config1) = text_to_number(&word);
        return *numbers <= 2 && *word <= ' ';
    }
    if (text_after(word, "counters="))
        event->counters = word + strlen("counters=");
    else if (is_word(word, "pebs"))
        event->allows_pebs = true;
    else if (is_word(word, "pebs-only"))
        event->needs_pebs = true;
    else if (is_word(word, "old"))
        event->is_deprecated = true;
    else if (word[strcspn(word, "/ \n")] == '/' && !(*numbers)++)
        event->controller = word;
    else
        return false;
    return true;
}

enum vendor_reading vendor_event_read(const char *words, bool is_small_core,
                                      struct vendor_event *event)
{
    bool is_wanted = true;
    int numbers = 0;

    *event = (struct vendor_event){0};
    for (const char *word = words; *word > ' '; word += *word == ' ') {
        bool is_small = is_word(word, "cpu_atom");
        if (!is_small && !is_word(word, "cpu_core")) {
            if (is_wanted && !read_word(word, event, &numbers))
                return VENDOR_BAD_LINE;
        } else if (numbers) {
            break;
        } else {
            is_wanted = is_small == is_small_core;
            event->names_core_type = true;
        }
        while (*word > ' ')
            word++;
    }
    return numbers ? VENDOR_HAS_IT : is_wanted ? VENDOR_BAD_LINE : VENDOR_LACKS_IT;
}

bool vendor_code_needs_pebs(bool is_small_core, uint64_t config, uint64_t config1)
{
    /* Its second word chooses among events. Load latency's is only a threshold. */
    enum { FRONTEND_RETIRED = 0xc6 };
    struct vendor_event listed;

    for (const char *mark = cpu_table_of_vendor()->text;
         (mark = strstr(mark + !!*mark, " pebs-only"));) {
        const char *line = mark;
        while (line[-1] != '\n')
            line--;
        if (vendor_event_read(strchr(line, ' ') + 1, is_small_core, &listed) == VENDOR_HAS_IT &&
            listed.needs_pebs && (uint16_t)listed.config == (uint16_t)config &&
            ((uint8_t)config != FRONTEND_RETIRED || listed.config1 == config1))
            return true;
    }
    return false;
}

const char *vendor_pmu_find(const char *name, size_t length)
{
    const char *word = cpu_table_next_in_head(cpu_table_of_vendor()->head, "pmu");
    char wanted[TABLE_LINE_SIZE];

    text_copy(wanted, length < sizeof wanted ? length + 1 : sizeof wanted, name);
    for (; word && *word != '\n'; word += strcspn(word, " \n"), word += *word == ' ') {
        const char *rest = text_after(word, wanted);
        if (rest && strchr("= \n", *rest))
            return rest;
    }
    return NULL;
}

void vendor_events_list(bool uncore, tally_name_visitor *visit, void *context)
{
    char line[TABLE_LINE_SIZE];
    struct vendor_event event;

    for (const char *at = first_event(cpu_table_of_vendor()); *at; at = strchr(at, '\n') + 1) {
        const char *words = split_line(at, line);
        for (int is_small = 0; is_small < 2; is_small++)
            if (vendor_event_read(words, is_small, &event) == VENDOR_HAS_IT &&
                !event.is_deprecated && !event.controller == !uncore) {
                visit(line, context);
                break;
            }
    }
}
