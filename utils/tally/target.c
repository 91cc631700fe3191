#include "target.h"

#include <papi.h>

int aim_set(int set, enum target_kind kind, int id)
{
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    PAPI_option_t cpu = {.cpu = {.eventset = set, .cpu_num = (unsigned)id}};
    PAPI_option_t granularity = {
        .granularity = {.eventset = set,
                        .granularity = kind == ON_PROCESS ? PAPI_GRN_PROC : PAPI_GRN_SYS_CPU}};
    int status = kind == ON_ALL_CPUS ? PAPI_OK
                 : kind == ON_CPU    ? PAPI_set_opt(PAPI_CPU_ATTACH, &cpu)
                                     : PAPI_attach(set, (unsigned long)id);

    if (status == PAPI_OK && (kind == ON_PROCESS || kind == ON_ALL_CPUS))
        status = PAPI_set_opt(PAPI_GRANUL, &granularity);
    if (status == PAPI_OK && (kind == ON_PROCESS || kind == ON_COMMAND))
        status = PAPI_set_opt(PAPI_INHERIT, &inherit);
    return status;
}

int choose_domain(int set, int domain)
{
    return PAPI_set_opt(PAPI_DOMAIN,
                        &(PAPI_option_t){.domain = {.eventset = set, .domain = domain}});
}
