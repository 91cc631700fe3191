/* Devices. A Fortran integer cannot hold a C handle, so a class goes by its number. */
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

static void *_Atomic handles[PAPI_DEV_TYPE_ID__MAX_NUM];

/* Room for an attribute of any type. */
union attribute {
    int number;
    unsigned long uid;
    const char *text;
};

/* The C calls refuse NULL, and say why. */
static void *handle_of(int kind)
{
    return kind >= 0 && kind < PAPI_DEV_TYPE_ID__MAX_NUM ? handles[kind] : NULL;
}

ROUTINE(enum_dev_type, ENUM_DEV_TYPE, const int *mask, int *kind, int *status)
{
    void *handle;

    *status = PAPI_enum_dev_type(*mask, &handle);
    if (*status == PAPI_OK)
        *status = PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, kind);
    if (*status == PAPI_OK)
        handles[*kind] = handle;
}

ROUTINE(get_dev_type_attr, GET_DEV_TYPE_ATTR, const int *kind, const int *attribute, int *number,
        char *text, int *status, size_t length)
{
    union attribute value = {0};

    *status = PAPI_get_dev_type_attr(handle_of(*kind), (PAPI_dev_type_attr_e)*attribute, &value);
    if (*attribute == PAPI_DEV_TYPE_ATTR__CHAR_NAME ||
        *attribute == PAPI_DEV_TYPE_ATTR__CHAR_STATUS)
        padded_assign(text, length, *status == PAPI_OK ? value.text : "");
    else
        *number = value.number;
}

ROUTINE(get_dev_attr, GET_DEV_ATTR, const int *kind, const int *id, const int *attribute,
        int *number, char *text, int *status, size_t length)
{
    union attribute value = {0};

    *status = PAPI_get_dev_attr(handle_of(*kind), *id, (PAPI_dev_attr_e)*attribute, &value);
    if (*attribute == PAPI_DEV_ATTR__CPU_CHAR_NAME ||
        *attribute == PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME ||
        *attribute == PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME)
        padded_assign(text, length, *status == PAPI_OK ? value.text : "");
    else
        *number = value.number;
}
