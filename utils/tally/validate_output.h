/* The text form of a validation. */
#ifndef TALLY_COMMAND_VALIDATE_OUTPUT_H
#define TALLY_COMMAND_VALIDATE_OUTPUT_H

#include <jansson.h>

/* Takes the document that --json prints, so that the two forms cannot disagree. */
void print_validation(const json_t *document);

#endif
