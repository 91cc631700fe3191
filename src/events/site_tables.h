/* A site's own CPU tables, from TALLY_DATA_PATH. The caller holds the library's lock. */
#ifndef TALLY_EVENTS_SITE_TABLES_H
#define TALLY_EVENTS_SITE_TABLES_H

/* A file with a mistake is named on stderr and left out. Fails for lack of descriptors or memory.
 */
int site_tables_load(void);

void site_tables_forget(void);

#endif
