/* Temperatures, voltages and fans, from /sys/class/hwmon. */
#include "../common/file_events.h"

#include <stdio.h>
#include <string.h>

#define FOLDER "/sys/class/hwmon"

static const struct {
    const char *prefix, *description, *units;
} kinds[] = {
    {"temp", "Temperature", "mdegC"}, {"in", "Voltage", "mV"}, {"fan", "A fan's speed", "rpm"}};

static int offer_file(const char *folder, const char *file, void *search)
{
    const char *chip = folder + strlen(FOLDER "/");
    char name[PAPI_MAX_STR_LEN], path[PAPI_HUGE_STR_LEN], label[PAPI_HUGE_STR_LEN];

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const char *number = tally_host->text_after(file, kinds[i].prefix);
        const char *end = number ? number + strspn(number, "0123456789") : NULL;
        if (end == number || strcmp(end, "_input") != 0)
            continue;
        snprintf(name, sizeof name, "coretemp:::%.*s:%.40s", (int)strcspn(chip, "/"), chip, file);
        snprintf(path, sizeof path, "%.400s/%.255s", folder, file);
        snprintf(label, sizeof label, "%.400s/%.*s_label", folder, (int)(end - file), file);
        file_offer(search, &(struct file_event){name, path, kinds[i].description, kinds[i].units,
                                                label, .is_gauge = true});
    }
    return PAPI_OK;
}

/* Older drivers keep their files with the device. */
static int visit_chip(const char *folder, const char *chip, void *search)
{
    char path[PAPI_2MAX_STR_LEN];

    snprintf(path, sizeof path, "%.40s/%.40s", folder, chip);
    int status = folder_visit(path, offer_file, search);
    snprintf(path, sizeof path, "%.40s/%.40s/device", folder, chip);
    return status == PAPI_OK ? folder_visit(path, offer_file, search) : status;
}

static int walk(struct file_search *search)
{
    return folder_visit(FOLDER, visit_chip, search);
}

FILE_COMPONENT(coretemp, "Temperatures, voltages and fans", walk,
               FOLDER " has no sensor; VMs have none, and other machines need a module such as "
                      "coretemp or k10temp",
               "sensor chip", "coretemp:::hwmon0:temp1_input");
