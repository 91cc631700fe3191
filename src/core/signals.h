/* Borrows signals from the program, and gives them back. The caller holds the library's lock. */
#ifndef TALLY_CORE_SIGNALS_H
#define TALLY_CORE_SIGNALS_H

#include "platform/signals.h"

/* The first borrower installs the handler, and the last to give back restores the program's. */
int signal_borrow(int number, signal_handler *handler);
void signal_give_back(int number);

/* From the handler: runs the program's own, if it had one. */
void signal_pass_on(int number, siginfo_t *info, void *context);

#endif
