/* Borrows signals from the program, and gives them back. */
#ifndef TALLY_CORE_OVERFLOW_SIGNALS_H
#define TALLY_CORE_OVERFLOW_SIGNALS_H

#include "platform/signals.h"

/*
 * A borrower installs the handler unless it is in place, and the last to give back restores the
 * program's. Both need the library's lock.
 */
int signal_borrow(int number, signal_handler *handler);
void signal_give_back(int number);

/* Whether the handler is still in place, and whether the program has none of its own either. */
bool signal_is_borrowed(int number);
bool signal_is_unused(int number);

/* Takes that signal off the calling thread or the process, if it is pending. */
bool signal_take_pending(int number, siginfo_t *info);

/* From the handler: runs the program's own, if it had one. */
void signal_pass_on(int number, siginfo_t *info, void *context);

#endif
