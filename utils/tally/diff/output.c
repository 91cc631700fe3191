/* A comparison as text, CSV, JSON or a page. */
#include "diff.h"

#include "utils/common/heap.h"
#include "utils/tally/output/page.h"
#include "utils/tally/output/printable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KEYS                                                                                       \
    "name,metric,before,after,change,relative,verdict,before_quality,after_quality,over_limit"
enum { FORMAT_VERSION = 1, GAP = 2, NAME_WIDTH = 48 };

EMBED(diff_html, "diff/diff.html");
EMBED(diff_css, "report/report.css");
EMBED(diff_js, "diff/diff.js");

struct selection {
    const struct comparison *comparison;
    size_t top;
};

static amount value_on(const struct difference *change, enum side side)
{
    return change->sides[side].is_there ? change->sides[side].value : NAN;
}

static struct cell shown_value(const char *key, const struct difference *change, amount value,
                               enum quality quality)
{
    const struct compared_metric *metric = change->metric;

    return AMOUNT(key, value, .quality = quality, .digits = 2, .is_ratio = metric->is_ratio,
                  .style = metric->is_time    ? DURATION
                           : metric->is_ratio ? FIXED
                                              : PREFIXED);
}

static bool is_shown(const struct selection *selection, size_t position)
{
    const struct difference *change = selection->comparison->sorted[position];

    return change->is_over_limit || (position < selection->top && change->weight > 0);
}

static void yield_text(struct writer *writer, const void *source)
{
    const struct selection *selection = source;

    for (size_t i = 0; i < selection->comparison->changes.count; i++) {
        const struct difference *change = selection->comparison->sorted[i];
        const struct measurement *sides = change->sides;
        if (!is_shown(selection, i))
            continue;
        const char *verdict = verdict_of(change);
        const amount relative = relative_change(change);
        char *percent = isfinite(relative) ? formatted("%+.1Lf%%", 100 * relative) : NULL;
        const struct cell row[] = {
            TEXT("name", change->place),
            TEXT("metric", change->metric->name),
            shown_value("before", change, value_on(change, BEFORE), sides[BEFORE].quality),
            shown_value("after", change, value_on(change, AFTER), sides[AFTER].quality),
            shown_value("change", change, sides[AFTER].value - sides[BEFORE].value, EXACT),
            WORD("relative", percent),
            WORD("remark", change->is_over_limit                               ? "over the limit"
                           : is_noise(change) && !isnan(relative)              ? "within the noise"
                           : !sides[BEFORE].is_there || !sides[AFTER].is_there ? verdict
                                                                               : NULL)};
        PUT_ROW(writer, row);
        free(percent);
    }
}

static void print_text(const struct comparison *comparison, int top)
{
    static const char *const headings[] = {
        [REGIONS] = "Region", [COUNTS] = "Of", [RECORDING] = "Symbol"};
    const struct column columns[] = {
        {"name", headings[comparison->kind], .max_width = NAME_WIDTH, .is_left = true},
        {"metric", "Metric", .gap = GAP, .is_left = true},
        {"before", "Before", .gap = GAP},
        {"after", "After", .gap = GAP},
        {"change", "Change", .gap = GAP},
        {"relative", "", .gap = GAP},
        {"remark", "", .gap = GAP, .is_left = true}};
    const struct selection selection = {comparison, (size_t)top};
    bool is_used[NOT_COUNTED + 1] = {false};
    size_t shown = 0, hidden = 0;

    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct difference *change = comparison->sorted[i];
        shown += is_shown(&selection, i);
        hidden += !is_shown(&selection, i) && change->weight > 0;
        for (enum side side = BEFORE; is_shown(&selection, i) && side < SIDE_COUNT; side++)
            is_used[change->sides[side].quality] = true;
    }
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        fputs(side == BEFORE ? "From " : " to ", stdout);
        print_printable(stdout, comparison->paths[side]);
    }
    puts(shown ? ", largest changes first\n" : ": nothing has changed");
    write_text(stdout, &(struct table){yield_text, .source = &selection}, columns,
               LENGTH_OF(columns), false);
    if (hidden)
        printf("... and %zu smaller changes; --top N shows more.\n", hidden);
    if (is_used[SCALED] || is_used[ESTIMATED] || is_used[PARTIAL] ||
        json_array_size(comparison->notes))
        putchar('\n');
    for (enum quality quality = SCALED; quality < NOT_COUNTED; quality++)
        if (is_used[quality])
            puts(quality_legend(quality));
    write_notes(stdout, comparison->notes, "", "");
}

static void yield_data(struct writer *writer, const void *source)
{
    const struct comparison *comparison = source;

    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct difference *change = comparison->sorted[i];
        const struct measurement *sides = change->sides;
        const struct cell row[] = {
            TEXT("name", change->place),
            TEXT("metric", change->metric->name),
            AMOUNT("before", value_on(change, BEFORE)),
            AMOUNT("after", value_on(change, AFTER)),
            AMOUNT("change", sides[AFTER].value - sides[BEFORE].value),
            AMOUNT("relative", relative_change(change)),
            WORD("verdict", verdict_of(change)),
            ONLY_IF(sides[BEFORE].is_there,
                    WORD("before_quality", quality_names[sides[BEFORE].quality])),
            ONLY_IF(sides[AFTER].is_there,
                    WORD("after_quality", quality_names[sides[AFTER].quality])),
            WHOLE("over_limit", change->is_over_limit),
            ONLY_IF(change->metric->is_time, JSON("is_time", json_true()))};
        PUT_ROW(writer, row);
    }
}

static void print_json_document(const struct comparison *comparison)
{
    static const char *const kinds[] = {
        [REGIONS] = "regions", [COUNTS] = "stat", [RECORDING] = "recording"};
    const struct cell document[] = {
        WHOLE("format_version", FORMAT_VERSION),   WORD("kind", kinds[comparison->kind]),
        TEXT("before", comparison->paths[BEFORE]), TEXT("after", comparison->paths[AFTER]),
        JSON("notes", comparison->notes),          TABLE("rows", yield_data, .source = comparison)};

    write_json(stdout, document, LENGTH_OF(document), false);
}

void print_comparison(const struct comparison *comparison, enum report_format format, int top)
{
    if (format == AS_CSV) {
        write_notes(stderr, comparison->notes, "tally diff: ", "");
        write_csv(stdout, &(struct table){yield_data, comparison, .keys = KEYS}, true);
    } else if (format == AS_JSON) {
        print_json_document(comparison);
    } else if (format == AS_HTML) {
        printf(PAGE_START, diff_html, diff_css);
        print_json_document(comparison);
        printf(PAGE_END, diff_js);
    } else {
        print_text(comparison, top);
    }
}
