/*
 * Components in shared objects. They are found once for the life of the process, so that their
 * indices hold, and never unloaded. Finding and loading call the dynamic loader, and so run without
 * the library's lock, on several threads at once.
 */
#ifndef TALLY_CORE_REGISTRY_PLUGINS_H
#define TALLY_CORE_REGISTRY_PLUGINS_H

#include <tally_component.h>

enum { MAX_PLUGINS = 32 };

/* Looks through the folders, unless that is done. It opens no plug-in. */
void plugins_find(void);

/* 0 until they are found. */
int plugins_count(void);

/* Does nothing if it was loaded or refused before. */
void plugin_load(int number);

/* Its component if it is loaded. Otherwise one that has only a name and a description. */
const struct tally_component *plugin_component(int number);

/* Fails, with the reason, unless it is loaded. */
int plugin_check(int number);

#endif
