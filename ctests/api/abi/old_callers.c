/* The library as programs for other versions see it. Their numbers are spelt out, as built in. */
#include "api/abi/old_layouts.h"
#include "support/test.h"

#include <string.h>

enum { V7_0 = 0x07000000, V7_1 = 0x07010000, V7_2 = 0x07020000, V7_3 = 0x07030000 };
enum { OLD_AVAIL = 2, OLD_MSC = 3, OLD_FP = 14, OLD_UMASKS = 15, UNTOUCHED = 0xa5 };

static const int old_versions[] = {V7_0, V7_1};

static void become(int version)
{
    CHECK_EQ(PAPI_library_init(version), version);
}

TEST(each_version_is_returned_and_reported)
{
    for (int version = V7_0; version <= V7_3; version += 0x10000) {
        become(version);
        CHECK_EQ(PAPI_get_opt(PAPI_LIB_VERSION, NULL), version);
        PAPI_shutdown();
    }
}

TEST(other_versions_are_refused)
{
    static const int versions[] = {0, 0x05070000, 0x06000000, 0x07000001, 0x07040000, 0x08000000};

    for (int i = 0; i < LENGTH(versions); i++)
        CHECK_ERROR(PAPI_library_init(versions[i]), PAPI_EINVAL);
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
}

/* How far the call writes into a buffer that has room to spare. */
static int bytes_written(int code, int expected_result)
{
    static union {
        PAPI_event_info_t info;
        unsigned char bytes[2 * sizeof(PAPI_event_info_t)];
    } buffer;
    int end = sizeof buffer;

    memset(&buffer, UNTOUCHED, sizeof buffer);
    CHECK_EQ(PAPI_get_event_info(code, &buffer.info), expected_result);
    while (end > 0 && buffer.bytes[end - 1] == UNTOUCHED)
        end--;
    return end;
}

TEST(event_info_fills_the_callers_size_and_no_more)
{
    for (int version = V7_0; version <= V7_3; version += 0x10000) {
        int size = version < V7_2 ? 6680 : 23068;
        become(version);
        CHECK_EQ(bytes_written(PAPI_TOT_CYC, PAPI_OK), size);
        CHECK_EQ(bytes_written(PAPI_CA_SNP, PAPI_OK), size);
        CHECK_EQ(bytes_written(code_of(FAULTS), PAPI_OK), size);
        CHECK_RANGE(bytes_written(PAPI_PRESET_MASK | 127, PAPI_ENOTPRESET), 0, size);
    }
}

static struct old_event_info old_event_info(int code)
{
    struct old_event_info info;

    CHECK_OK(PAPI_get_event_info(code, (void *)&info));
    return info;
}

TEST(old_event_info_has_its_fields_in_place)
{
    become(V7_0);
    struct old_event_info info = old_event_info(PAPI_TOT_CYC);
    CHECK_EQ(info.event_code, 0x8000003b);
    CHECK_TEXT(info.symbol, "PAPI_TOT_CYC");
    CHECK_TEXT(info.derived, "NOT_DERIVED");
    CHECK_EQ(info.count, 1);
    CHECK_EQ((int)info.code[0], code_of(info.name[0]));
}

TEST(event_type_has_the_old_bits)
{
    static const struct {
        int code;
        unsigned old_bit;
    } members[] = {{PAPI_TOT_CYC, 0x8},   {PAPI_TOT_INS, 0x10},  {PAPI_FPU_IDL, 0x20},
                   {PAPI_BR_INS, 0x40},   {PAPI_BR_CN, 0x80},    {PAPI_MEM_SCY, 0x100},
                   {PAPI_L1_DCM, 0x200},  {PAPI_L1_DCM, 0x400},  {PAPI_L2_DCM, 0x800},
                   {PAPI_L3_DCM, 0x1000}, {PAPI_TLB_DM, 0x2000}, {PAPI_FP_OPS, 0x4000}};
    static PAPI_event_info_t current;

    for (int i = 0; i < LENGTH(members); i++) {
        become(V7_2);
        CHECK_OK(PAPI_get_event_info(members[i].code, &current));
        become(V7_1);
        unsigned old_type = old_event_info(members[i].code).event_type;
        CHECK_EQ(old_type & members[i].old_bit, members[i].old_bit);
        CHECK_EQ(old_type << 1, current.event_type);
    }
}

#define CHECK_SAME(field) CHECK_EQ(old->field, current->field)
#define CHECK_SAME_TEXT(field) CHECK_TEXT(old->field, current->field)

static void check_old_record(const void *record, const PAPI_component_info_t *current)
{
    const struct old_component_info *old = record;

    CHECK(old);
    CHECK_SAME_TEXT(name);
    CHECK_SAME_TEXT(short_name);
    CHECK_SAME_TEXT(description);
    CHECK_SAME_TEXT(version);
    CHECK_SAME_TEXT(support_version);
    CHECK_SAME_TEXT(kernel_version);
    CHECK_SAME_TEXT(disabled_reason);
    CHECK_SAME(disabled);
    CHECK_SAME(initialized);
    CHECK_SAME(CmpIdx);
    CHECK_SAME(num_cntrs);
    CHECK_SAME(num_mpx_cntrs);
    CHECK_SAME(num_preset_events);
    CHECK_SAME(num_native_events);
    CHECK_SAME(default_domain);
    CHECK_SAME(available_domains);
    CHECK_SAME(default_granularity);
    CHECK_SAME(available_granularities);
    CHECK_SAME(hardware_intr_sig);
    CHECK_SAME(component_type);
    CHECK_SAME(hardware_intr);
    CHECK_SAME(precise_intr);
    CHECK_SAME(posix1b_timers);
    CHECK_SAME(kernel_profile);
    CHECK_SAME(kernel_multiplex);
    CHECK_SAME(fast_counter_read);
    CHECK_SAME(fast_real_timer);
    CHECK_SAME(fast_virtual_timer);
    CHECK_SAME(attach);
    CHECK_SAME(attach_must_ptrace);
    CHECK_SAME(cntr_umasks);
    CHECK_SAME(cpu);
    CHECK_SAME(inherit);
    CHECK(memcmp(old->pmu_names, current->pmu_names, sizeof old->pmu_names) == 0);
}

TEST(all_three_calls_give_the_old_component_record)
{
    for (int index = 0; index < PAPI_num_components(); index++) {
        become(V7_2);
        const PAPI_component_info_t *current = PAPI_get_component_info(index);
        CHECK_EQ(current->CmpIdx, index);
        for (int i = 0; i < LENGTH(old_versions); i++) {
            PAPI_option_t by_component = {0}, by_default = {0};
            become(old_versions[i]);
            check_old_record(PAPI_get_component_info(index), current);
            CHECK_OK(PAPI_get_cmp_opt(PAPI_COMPONENTINFO, &by_component, index));
            check_old_record(by_component.cmp_info, current);
            CHECK_OK(PAPI_get_opt(PAPI_COMPONENTINFO, &by_default));
            if (index == 0)
                check_old_record(by_default.cmp_info, current);
        }
    }
    CHECK(!PAPI_get_component_info(PAPI_num_components()));
}

struct walk {
    int codes[PAPI_MAX_PRESET_EVENTS], count, last_result;
};

static int enumerate_by_default(int *code, int modifier)
{
    return PAPI_enum_event(code, modifier);
}

static int enumerate_in_component(int *code, int modifier)
{
    return PAPI_enum_cmp_event(code, modifier, 0);
}

static int (*const enumerators[])(int *, int) = {enumerate_by_default, enumerate_in_component};

/* The events after the first, as a caller of that version finds them. */
static struct walk walk_as(int version, int (*enumerate)(int *, int), int first, int modifier)
{
    struct walk walk = {0};

    become(version);
    for (int code = first; walk.count < LENGTH(walk.codes) &&
                           (walk.last_result = enumerate(&code, modifier)) == PAPI_OK;)
        walk.codes[walk.count++] = code;
    return walk;
}

/* Returns the length of the list, which must be the same under both numbers. */
static int check_renumbered(int first, int old_modifier, int modifier)
{
    struct walk current = walk_as(V7_2, enumerate_by_default, first, modifier);

    for (int i = 0; i < LENGTH(enumerators); i++) {
        struct walk old = walk_as(old_versions[i], enumerators[i], first, old_modifier);
        CHECK_EQ(old.count, current.count);
        CHECK(memcmp(old.codes, current.codes, sizeof old.codes) == 0);
    }
    return current.count;
}

TEST(old_preset_modifiers_are_one_less)
{
    CHECK_EQ(check_renumbered(PAPI_L1_DCM, 0, PAPI_ENUM_EVENTS), 107);
    CHECK_RANGE(check_renumbered(PAPI_L1_DCM, OLD_AVAIL, PAPI_PRESET_ENUM_AVAIL), 1, 106);
    for (int class = OLD_MSC; class <= OLD_FP; class ++)
        CHECK_RANGE(check_renumbered(PAPI_L1_DCM, class, class + 1), 1, 106);
}

TEST(the_old_unit_mask_modifier_is_three_less)
{
    int native = PAPI_NATIVE_MASK, masks = 0;

    become(V7_2);
    CHECK_OK(PAPI_enum_event(&native, PAPI_ENUM_FIRST));
    do
        masks += check_renumbered(native, OLD_UMASKS, PAPI_NTV_ENUM_UMASKS);
    while (!masks && PAPI_enum_event(&native, PAPI_ENUM_EVENTS) == PAPI_OK);
    if (!masks)
        SKIP("no event has unit masks here");
}

TEST(each_version_has_its_own_end_of_the_presets)
{
    static const struct {
        int version, last_result;
        unsigned last_code;
    } ends[] = {{V7_0, -7, 0x8000006b},
                {V7_1, -7, 0x8000006b},
                {V7_2, -1, 0x8000006b},
                {V7_3, -1, 0x8000006d}};

    for (int i = 0; i < LENGTH(ends); i++)
        for (int way = 0; way < LENGTH(enumerators); way++) {
            struct walk walk = walk_as(ends[i].version, enumerators[way], PAPI_L1_DCM, 0);
            CHECK_EQ(walk.last_result, ends[i].last_result);
            CHECK_EQ((unsigned)walk.codes[walk.count - 1], ends[i].last_code);
        }
}

TEST(the_natives_end_alike_in_every_version)
{
    for (int version = V7_0; version <= V7_3; version += 0x10000) {
        int code = PAPI_NATIVE_MASK, result;
        become(version);
        CHECK_OK(PAPI_enum_event(&code, 1));
        while ((result = PAPI_enum_event(&code, 0)) == PAPI_OK)
            CHECK(IS_NATIVE(code));
        CHECK_EQ(result, -1);
    }
}

TEST(version_7_3_has_two_more_presets)
{
    static PAPI_event_info_t info;

    become(V7_3);
    CHECK_EQ((unsigned)code_of("PAPI_HP_OPS"), 0x8000006c);
    CHECK_EQ((unsigned)code_of("PAPI_VEC_HP"), 0x8000006d);
    CHECK_OK(PAPI_get_event_info((int)0x8000006d, &info));
    CHECK_TEXT(info.symbol, "PAPI_VEC_HP");
    CHECK_ERROR(PAPI_get_event_info((int)0x8000006e, &info), PAPI_ENOTPRESET);
}
