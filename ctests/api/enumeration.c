#include "support/test.h"

static int first_of(int kind)
{
    init_library();
    CHECK_OK(PAPI_enum_event(&kind, PAPI_ENUM_FIRST));
    return kind;
}

TEST(presets_come_in_order_and_end)
{
    int code = first_of(PAPI_PRESET_MASK);

    CHECK_EQ(code, PAPI_L1_DCM);
    for (int index = 1; index < 108; index++) {
        CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
        CHECK_EQ(code, PAPI_PRESET_MASK | index);
    }
    CHECK_EQ(PAPI_enum_event(&code, PAPI_ENUM_EVENTS), PAPI_EINVAL);
}

TEST(available_presets_are_those_that_open)
{
    int code = first_of(PAPI_PRESET_MASK), listed = PAPI_query_event(code) == PAPI_OK, opened = 0;

    for (; PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL) == PAPI_OK; listed++)
        CHECK_OK(PAPI_query_event(code));
    for (int index = 0; index < PAPI_END_idx; index++)
        opened += PAPI_query_event(PAPI_PRESET_MASK | index) == PAPI_OK;
    CHECK_AT_LEAST(listed, 1);
    CHECK_EQ(listed, opened);
    CHECK_EQ(PAPI_get_component_info(0)->num_preset_events, opened);
}

TEST(presets_may_be_chosen_by_class)
{
    int code = first_of(PAPI_PRESET_MASK);
    bool saw_mispredictions = false;
    PAPI_event_info_t info;

    while (PAPI_enum_event(&code, PAPI_PRESET_ENUM_BR) == PAPI_OK) {
        CHECK_OK(PAPI_get_event_info(code, &info));
        CHECK(info.event_type & PAPI_PRESET_BIT_BR);
        saw_mispredictions |= code == PAPI_BR_MSP;
    }
    CHECK(saw_mispredictions);
}

static void check_can_be_added(int set, int code)
{
    PAPI_event_info_t info;

    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_EQ(code_of(info.symbol), code);
    check_equal(CHECK_SITE(info.symbol), PAPI_add_event(set, code), PAPI_OK);
    CHECK_OK(PAPI_cleanup_eventset(set));
}

TEST(every_listed_native_event_can_be_added)
{
    int code = first_of(PAPI_NATIVE_MASK), set = empty_set(), count = 0;
    bool saw_faults = false;

    do {
        int mask = code;
        if (PAPI_enum_event(&mask, PAPI_NTV_ENUM_UMASKS) != PAPI_OK)
            mask = code;
        check_can_be_added(set, mask);
        saw_faults |= code == code_of(FAULTS);
        count++;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    CHECK(saw_faults);
    CHECK_EQ(PAPI_enum_event(&code, PAPI_ENUM_EVENTS), PAPI_EINVAL);
    CHECK_EQ(PAPI_get_component_info(0)->num_native_events, count);
}

TEST(component_must_exist_and_be_enabled)
{
    int first = first_of(PAPI_NATIVE_MASK), code = PAPI_NATIVE_MASK;

    CHECK_ERROR(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, -1), PAPI_ENOCMP);
    CHECK_ERROR(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, PAPI_num_components()), PAPI_ENOCMP);
    for (int i = 0; i < PAPI_num_components(); i++)
        if (PAPI_get_component_info(i)->disabled)
            CHECK_ERROR(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, i), PAPI_ENOCMP);
    CHECK_OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0));
    CHECK_EQ(code, first);
}

TEST(invented_positions_end_the_list)
{
    int codes[] = {0, -1, INT_MAX, PAPI_PRESET_MASK | 0x3fffffff};

    init_library();
    for (int i = 0; i < LENGTH(codes); i++)
        CHECK(PAPI_enum_event(&codes[i], PAPI_ENUM_EVENTS) < 0);
}
