#include "destination.h"

#include "printable.h"
#include "utils/common/options.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum report_format output_format(const struct report_output *output)
{
    static const char *const suffixes[FORMAT_COUNT] = {".txt", ".csv", ".json", ".html", ".folded"};
    const char *suffix = output->path ? strrchr(output->path, '.') : NULL;
    enum report_format asked = AS_TEXT, implied = AS_TEXT;

    for (enum report_format format = AS_TEXT; format < FORMAT_COUNT; format++) {
        if (output->is_asked[format] && asked != AS_TEXT)
            usage_error("give only one of --csv, --json, --html and --folded");
        if (output->is_asked[format])
            asked = format;
        if (suffix && strcasecmp(suffix, suffixes[format]) == 0)
            implied = format;
    }
    return asked != AS_TEXT ? asked : implied;
}

void output_open(const struct report_output *output)
{
    if (!output->path || strcmp(output->path, "-") == 0 || freopen(output->path, "w", stdout))
        return;
    const char *cause = strerror(errno);
    errx(EXIT_FAILURE, "cannot write %s: %s", printable(output->path), cause);
}
