/*
 * What the libFuzzer targets share. Each C file of ctests/fuzz is one target; parsers.sh runs them.
 * They see the machine that seeds/machine_files.txt describes, and whatever event they open is a
 * software event that counts nothing.
 */
#ifndef TALLY_CTESTS_FUZZ_SUPPORT_FUZZ_H
#define TALLY_CTESTS_FUZZ_SUPPORT_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

_Noreturn void broken_promise(const char *file, int line, const char *promise);
#define REQUIRE(promise) ((promise) ? (void)0 : broken_promise(__FILE__, __LINE__, #promise))

/* The input as a string in a block of just its size. The caller frees it. */
char *text_of(const uint8_t *bytes, size_t size);

void write_file(const char *path, const void *bytes, size_t size);

/* Makes the library forget what it finds out only once: see forgetful.h. */
void forget_the_machine(void);

void start_afresh(void);

/* Whether a call of the library succeeded. If not, it must have said why. */
bool succeeds(int status);

/* Describes the event, and counts it if it can be counted. */
void use_event(int code);

/* The same for the first few that follow a code such as PAPI_NATIVE_MASK. */
void use_listed_events(int first, int component, int most);

#endif
