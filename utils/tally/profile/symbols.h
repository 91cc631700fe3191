/* Names, source lines and unwind tables for places in programs and libraries. */
#ifndef TALLY_PROFILE_SYMBOLS_H
#define TALLY_PROFILE_SYMBOLS_H

#include "file.h"
#include "platform/user_registers.h"

#include <time.h>

#define KERNEL_IMAGE "[kernel]"
#define VDSO_IMAGE "[vdso]"

struct image {
    struct image_key {
        const char *path; /* or a name in brackets, for what is no file */
        struct build_id build_id;
    } key;
    char *other_path;              /* where it may be if it is not there, or NULL */
    bool is_listed;                /* a list has its names, by address: the kernel's, or a JIT's */
    struct image_symbols *symbols; /* these two are loaded at the first question */
    struct listing *listing;
    const char *problem; /* why it has no symbols */
    time_t changed_at;   /* of the file that was read */
};

/* elf/ */

/* Also looks for separate debug files there. Call it before any question. */
void add_debug_folder(const char *folder);

/* These take an offset in the image's file, and give a new string or NULL. */
char *function_name_at(struct image *image, uint64_t offset);
char *source_line_at(struct image *image, uint64_t offset);

/* Stores new strings: the functions that were inlined there, innermost first. Returns how many. */
size_t inlined_names_at(struct image *image, uint64_t offset, char **names, size_t most);

/* The path may be VDSO_IMAGE, for this kernel's. */
struct build_id build_id_of(const char *path);

/* A thread in some frame. The registers have DWARF's numbers. */
struct frame_state {
    uint64_t pc, registers[MOST_USER_REGISTERS];
    uint64_t stack_start;
    struct cursor stack;
    bool has_left_stack; /* a read was beyond the copy */
};

#ifdef __x86_64__
enum { DWARF_FP = 6, DWARF_SP = 7, DWARF_REGISTER_COUNT = 17 };
#else
enum { DWARF_FP = 29, DWARF_SP = 31, DWARF_REGISTER_COUNT = 32 };
#endif

enum step { NO_RULE, TO_CALLER, TO_INTERRUPTED, OUTERMOST };

/* Changes the state to the caller's, by the image's unwind tables. */
enum step step_by_table(struct image *image, uint64_t offset, struct frame_state *state);

void unload_symbols(struct image *image);

/* unwind.c */
uint64_t read_stack(struct frame_state *state, uint64_t address);

/* listings.c */
struct build_id running_kernel_id(void);

/* Where an address is since this boot, given where the anchor, such as _text, was; or else 0. */
uint64_t kernel_address_now(struct image *kernel, uint64_t address, const char *anchor,
                            uint64_t anchor_then);

/* These give new strings, or NULL. */
char *find_jit_map(uint32_t pid);
char *listed_name_at(struct image *image, uint64_t address);

/* Where tally record keeps a copy of an image that a report could not reach. */
char *saved_image_path(const struct build_id *id);

void unload_listing(struct image *image);

/* demangle.c */

/*
 * A C++ symbol as its source spells it, in a new string; NULL for any other. One past LONGEST_NAME
 * has no parameters, may be cut, and sets *is_short.
 */
enum { LONGEST_NAME = 400 };
char *demangled(const char *symbol, bool *is_short);

#endif
