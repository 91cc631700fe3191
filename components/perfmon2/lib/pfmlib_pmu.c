/* What libpfm-3 tells about itself and the PMU. */
#include "base/compiler.h"
#include "pfmlib_table.h"

static const struct {
    int type;
    const char *name;
} pmus[] = {
    {PFMLIB_GEN_IA32_PMU, "Intel architectural"},
    {PFMLIB_AMD64_PMU, "AMD64"},
    {PFMLIB_ARMV8_PMU, "Armv8"},
    {PFMLIB_LINUX_PMU, "Linux"},
};

char *pfm_strerror(int code)
{
    static char texts[][48] = {
        [PFMLIB_SUCCESS] = "success",
        [-PFMLIB_ERR_NOTSUPP] = "not supported",
        [-PFMLIB_ERR_INVAL] = "invalid parameters",
        [-PFMLIB_ERR_NOINIT] = "the library is not initialized",
        [-PFMLIB_ERR_NOTFOUND] = "event not found",
        [-PFMLIB_ERR_NOASSIGN] = "the events cannot be assigned to counters",
        [-PFMLIB_ERR_FULL] = "the buffer is too small",
        [-PFMLIB_ERR_EVTMANY] = "an event is used more than once",
        [-PFMLIB_ERR_MAGIC] = "invalid magic number",
        [-PFMLIB_ERR_FEATCOMB] = "invalid combination of features",
        [-PFMLIB_ERR_EVTSET] = "incompatible event sets",
        [-PFMLIB_ERR_EVTINCOMP] = "incompatible events",
        [-PFMLIB_ERR_TOOMANY] = "too many events or unit masks",
        [-PFMLIB_ERR_BADHOST] = "not supported by this CPU",
        [-PFMLIB_ERR_UMASK] = "invalid or missing unit mask",
        [-PFMLIB_ERR_NOMEM] = "out of memory",
    };
    static char unknown[] = "unknown error code";

    return code <= 0 && code > -LENGTH_OF(texts) && *texts[-code] ? texts[-code] : unknown;
}

/* The library prints nothing, so there is nothing to turn on. */
pfm_err_t pfm_set_options(pfmlib_options_t *options)
{
    return options ? PFMLIB_SUCCESS : PFMLIB_ERR_INVAL;
}

pfm_err_t pfm_get_version(unsigned int *version)
{
    if (!version)
        return PFMLIB_ERR_INVAL;
    *version = PFMLIB_VERSION;
    return PFMLIB_SUCCESS;
}

static const char *name_of(int type)
{
    for (int i = 0; i < LENGTH_OF(pmus); i++)
        if (pmus[i].type == type)
            return pmus[i].name;
    return NULL;
}

static int detected_type(void)
{
    struct register_file registers = pfm2_register_file();

    return pfm2_pmu_type(&registers);
}

pfm_err_t pfm_get_pmu_type(int *type)
{
    pfm_err_t result = check_request(type);

    if (result == PFMLIB_SUCCESS)
        *type = pfm2_event_table()->pmu_type;
    return result;
}

pfm_err_t pfm_get_pmu_name_bytype(int type, char *name, size_t size)
{
    if (!name || size == 0 || !name_of(type))
        return PFMLIB_ERR_INVAL;
    snprintf(name, size, "%s", name_of(type));
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_pmu_name(char *name, int size)
{
    pfm_err_t result = check_request(size > 0);

    return result ? result
                  : pfm_get_pmu_name_bytype(pfm2_event_table()->pmu_type, name, (size_t)size);
}

pfm_err_t pfm_is_pmu_supported(int type)
{
    return name_of(type) ? PFMLIB_SUCCESS : PFMLIB_ERR_NOTSUPP;
}

/* Another model's codes would mean other events here. */
pfm_err_t pfm_force_pmu(int type)
{
    return type == detected_type() ? pfm_initialize() : PFMLIB_ERR_NOTSUPP;
}

pfm_err_t pfm_list_supported_pmus(int (*print)(const char *format, ...))
{
    if (!print)
        return PFMLIB_ERR_INVAL;
    print("supported PMU models:");
    for (int i = 0; i < LENGTH_OF(pmus); i++)
        print(" [%s]", pmus[i].name);
    print("\ndetected host PMU: %s\n", name_of(detected_type()));
    return PFMLIB_SUCCESS;
}

static struct register_file known_registers(void)
{
    const struct event_table *table = pfm2_event_table();

    return table ? table->registers : (struct register_file){0};
}

static pfm_err_t give_number(unsigned *answer, int number)
{
    pfm_err_t result = check_request(answer);

    if (result == PFMLIB_SUCCESS)
        *answer = (unsigned)number;
    return result;
}

static pfm_err_t give_registers(pfmlib_regmask_t *mask, uint64_t registers)
{
    pfm_err_t result = check_request(mask);

    if (result == PFMLIB_SUCCESS)
        pfm2_fill_regmask(registers, mask);
    return result;
}

/* With no PMU, "one" makes old programs drop their second event, which is instructions. */
pfm_err_t pfm_get_num_counters(unsigned int *count)
{
    uint64_t hardware = known_registers().pmds & ~LINUX_REGISTERS;

    return give_number(count, hardware ? __builtin_popcountll(hardware) : 1);
}

pfm_err_t pfm_get_num_pmcs(unsigned int *count)
{
    return give_number(count, __builtin_popcountll(known_registers().pmcs));
}

pfm_err_t pfm_get_num_pmds(unsigned int *count)
{
    return give_number(count, __builtin_popcountll(known_registers().pmds));
}

pfm_err_t pfm_get_hw_counter_width(unsigned int *width)
{
    return give_number(width, 64);
}

pfm_err_t pfm_get_impl_counters(pfmlib_regmask_t *mask)
{
    return give_registers(mask, known_registers().pmds);
}

pfm_err_t pfm_get_impl_pmcs(pfmlib_regmask_t *mask)
{
    return give_registers(mask, known_registers().pmcs);
}

pfm_err_t pfm_get_impl_pmds(pfmlib_regmask_t *mask)
{
    return give_registers(mask, known_registers().pmds);
}
