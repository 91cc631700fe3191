#include "api/api.h"

#include "api/versioned.h"
#include "events/catalog.h"

#include <string.h>

int PAPI_num_components(void)
{
    return library_count_components();
}

PAPI_component_info_t *api_get_component_info(int component)
{
    PAPI_component_info_t *info = NULL;

    library_load_component(component);
    api_enter_anytime();
    int status = component_check_index(component);
    if (status == PAPI_OK)
        info = component_info(component);
    if (info && !info->disabled && !info->num_native_events) {
        if (component_at(component)->name_pmus)
            component_at(component)->name_pmus(info);
        catalog_count(info);
    }
    api_leave(status);
    return info;
}

const PAPI_component_info_t *tally_component_summary(int component)
{
    library_load_component(component);
    api_enter_anytime();
    int status = component_check_index(component);
    const PAPI_component_info_t *info = status == PAPI_OK ? component_info(component) : NULL;

    api_leave(status);
    return info;
}

static int find_exactly(const char *name)
{
    int index = name ? component_find(name) : NULL_ARGUMENT("name");

    if (index >= 0 && strcmp(component_at(index)->name, name) != 0)
        return FAILF(PAPI_ENOCMP, "the component is spelt \"%s\"", component_at(index)->name);
    return index;
}

int PAPI_get_component_index(const char *name)
{
    library_count_components();
    api_enter_anytime();
    return api_leave(find_exactly(name));
}

static int disable(int component)
{
    int status = component_check_index(component);

    if (status == PAPI_OK && library_level())
        return FAIL(PAPI_ENOINIT, "components can be disabled only before PAPI_library_init");
    if (status == PAPI_OK)
        component_disable(component);
    return status;
}

int PAPI_disable_component(int component)
{
    library_count_components();
    api_enter_anytime();
    return api_leave(disable(component));
}

int PAPI_disable_component_by_name(const char *name)
{
    int index = PAPI_get_component_index(name);

    return index < 0 ? index : PAPI_disable_component(index);
}

int PAPI_num_cmp_hwctrs(int component)
{
    return api_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(0);
}
