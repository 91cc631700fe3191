/* Prints the version of the PAPI interface that the library implements. */
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const struct utility utility = {
        .purpose = "Prints the version of the PAPI interface that Tally implements."};

    parse_options(&utility, argc, argv);
    printf("PAPI Version: %s\n", interface_version());
    return finish_program();
}
