/* The machine as PAPI's device calls present it. The attributes need the library's lock. */
#ifndef TALLY_PLATFORM_DEVICES_H
#define TALLY_PLATFORM_DEVICES_H

#include <papi.h>
#include <stdbool.h>

/* Each thread has its own place in the list, and starts over after the end. */
int devices_next_class(int mask, void **handle);

/* The component nvml knows the devices of that class. It needs no lock. */
bool devices_are_nvidias(const void *handle);

int devices_class_attribute(const void *handle, PAPI_dev_type_attr_e attribute, void *value);
int devices_attribute(const void *handle, int id, PAPI_dev_attr_e attribute, void *value);

#endif
