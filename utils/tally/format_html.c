/* One page that holds its style, its script and the report as JSON. */
#include "report_formats.h"

#include <stdio.h>

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" file "\"\n.byte 0\n.popsection");      \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

EMBED(report_html, "report.html");
EMBED(report_css, "report.css");
EMBED(report_js, "report.js");

void print_tree_as_html(const struct call_tree *tree)
{
    printf("%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">\n", report_html,
           report_css);
    print_tree_as_json(tree);
    printf("</script>\n<script>\n%s</script>\n", report_js);
}
