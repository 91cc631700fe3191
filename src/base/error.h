/*
 * The cause of an error, in words. Code that fails notes a cause and returns the PAPI code. Only
 * the entry point publishes it, so that failed probes inside a successful call leave no trace.
 */
#ifndef TALLY_BASE_ERROR_H
#define TALLY_BASE_ERROR_H

#include "base/compiler.h"

enum { CAUSE_SIZE = 512 };

COLD void error_note(const char *literal);
COLD PRINTF_LIKE(1) void error_note_formatted(const char *format, ...);

/* Notes a string literal and yields the code. Safe in signal handlers. */
#define FAIL(code, literal) (error_note(literal), (code))

/* Notes a formatted cause and yields the code. The arguments may include error_noted(). */
#define FAILF(code, ...) (error_note_formatted(__VA_ARGS__), (code))

#define FAIL_NO_MEMORY() FAIL(PAPI_ENOMEM, "out of memory")

const char *error_noted(void);
void error_publish(int code);
const char *error_last_cause(void);
int error_last_code(void);

/* The fixed text of a PAPI result code, or NULL. */
const char *error_text(int code);

#endif
