/* Options of PAPI_get_cmp_opt for Tally's own programs. They are no part of the interface. */
#ifndef TALLY_API_PRIVATE_OPTIONS_H
#define TALLY_API_PRIVATE_OPTIONS_H

/* PAPI_COMPONENTINFO, without the PMUs' names and the numbers of events, which are slow to find. */
enum { OPTION_COMPONENT_SUMMARY = 0x54410001 };

#endif
