/* tally doctor: its command line, and the printing of its findings. */
#include "doctor.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/doctor/validate/validate.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/subcommands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_finding(const json_t *finding)
{
    char lead[PAGE_WIDTH];
    char *text = printable(json_text_at(finding, "finding"));

    int indent = snprintf(lead, sizeof lead, "%-8s%-15s", json_text_at(finding, "status"),
                          json_text_at(finding, "topic"));
    print_wrapped(lead, text);
    free(text);
    /* Not wrapped, so that a command can be copied. */
    if (json_text_at(finding, "remedy"))
        printf("%*s%s\n", indent, "remedy: ", json_text_at(finding, "remedy"));
}

static bool diagnose(bool as_json)
{
    json_t *findings = examine_machine(), *document = json_object();
    int problems = 0;

    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        problems += strcmp(json_text_at(finding, "status"), "problem") == 0;
        if (!as_json)
            print_finding(finding);
    }
    json_put(document, "problems", json_integer(problems));
    json_put(document, "findings", findings);
    if (as_json)
        print_json(document);
    else
        json_decref(document);
    return problems == 0;
}

int doctor_command(int argc, char **argv)
{
    bool as_json = false, validates = false;
    const struct utility_option options[] = {
        {0, "validate", "check the counters against kernels with known counts", .flag = &validates},
        JSON_OPTION(&as_json),
        {0},
    };
    const struct utility utility = {
        "Says what this machine can count, why not more, and what to do. It changes nothing.\n"
        "The exit status is 1 if it finds a problem or a verdict fails, 2 for a mistake in the\n"
        "command line, and otherwise 0.",
        .options = options};

    parse_options(&utility, argc, argv);
    /* The output says all that the library's notices would. */
    setenv("TALLY_QUIET", "1", 1);
    bool is_healthy = validates ? validate_counters(as_json) : diagnose(as_json);
    int status = finish_program();
    return is_healthy ? status : EXIT_FAILURE;
}
