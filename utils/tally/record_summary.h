/* The closing line of tally record, on stderr: what was sampled and how, and what was missed. */
#ifndef TALLY_COMMAND_RECORD_SUMMARY_H
#define TALLY_COMMAND_RECORD_SUMMARY_H

#include "record_file.h"

void print_record_summary(const struct record_file *file);

#endif
