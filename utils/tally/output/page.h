/* What the HTML reports share. Each is one page that holds its style, its script and its data. */
#ifndef TALLY_OUTPUT_PAGE_H
#define TALLY_OUTPUT_PAGE_H

#include "base/compiler.h"

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" file "\"\n.byte 0\n.popsection");      \
    extern const char(symbol)[] HIDDEN

/* Formats for printf, before the JSON and after it: of the markup and the style; of the script. */
#define PAGE_START "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">\n"
#define PAGE_END "</script>\n<script>\n%s</script>\n"

#endif
