/* Machines that are not here, as the files of /proc and /sys that describe them. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_TREES_H
#define TALLY_CTESTS_HARNESS_SUPPORT_TREES_H

/*
 * Points TALLY_FS_ROOT at a new folder with these files, each written "path=content". A path with
 * no leading slash is below /sys/bus/event_source/devices. The folder goes when the test ends.
 */
void use_tree(const char *const files[]);

/* Makes or replaces one such file, in a single step. One with no "=" is removed. */
void change_tree(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
