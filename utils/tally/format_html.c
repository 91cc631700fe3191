/* The call tree and the heat map, as a page. */
#include "page.h"
#include "report_formats.h"

#include <stdio.h>

EMBED(report_html, "report.html");
EMBED(report_css, "report.css");
EMBED(report_js, "report.js");

void print_tree_as_html(const struct call_tree *tree)
{
    printf(PAGE_START, report_html, report_css);
    print_tree_as_json(tree);
    printf(PAGE_END, report_js);
}
