/* The calling process: its program, its libraries and its memory. */
#ifndef TALLY_PLATFORM_PROCESS_H
#define TALLY_PLATFORM_PROCESS_H

#include <papi.h>
#include <stdbool.h>
#include <stddef.h>

/* These need the library's lock. The list of libraries lasts until it changes or is released. */
PAPI_exe_info_t *process_executable(void);
PAPI_shlib_info_t *process_libraries(void);
void process_release(void);

/* Whether it lies in a read-only part of the program itself, which no dlclose can take away. */
bool process_holds_constant(const void *address);

int process_memory(PAPI_dmem_info_t *info);

/* The size of the thread-local variables of all loaded objects. */
size_t process_thread_local_size(void);

#endif
