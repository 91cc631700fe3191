#include "mappings.h"

#include "maps_line.h"
#include "platform/own_file.h"
#include "sender.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { MAX_RANGES = 4096, RESCAN_NS = 100000000 };

static struct range {
    unsigned long long start, length;
} ranges[MAX_RANGES];
static int range_count;
static unsigned long long scanned_at;

/* Guards all of the above. A signal handler cannot wait for it, so it skips the scan if another
 * thread is in one. */
static atomic_flag is_busy = ATOMIC_FLAG_INIT;
static atomic_bool is_stale;

static bool is_known(unsigned long long address)
{
    for (int i = 0; i < range_count; i++)
        if (address - ranges[i].start < ranges[i].length)
            return true;
    return false;
}

static void send_if_new(const char *line, struct tally_record record)
{
    if (!parse_code_mapping(line, &record))
        return;
    struct range range = {record.as.mapping.start, record.as.mapping.length};
    if (is_known(range.start) && is_known(range.start + range.length - 1))
        return;
    const char *path = record.as.mapping.path;
    if (sender_send(&record, path, strlen(path) + 1) && range_count < MAX_RANGES)
        ranges[range_count++] = range;
}

static void scan(struct tally_record stamp)
{
    static char text[2 * PATH_MAX];
    /* Another thread may close all descriptors meanwhile, since it cannot know of this one. */
    struct own_file maps = own_file_adopt(open("/proc/self/maps", O_RDONLY | O_CLOEXEC));
    size_t used = 0;

    scanned_at = stamp.time;
    for (ssize_t length;
         (length = read(own_file_fd(&maps), text + used, sizeof text - used)) > 0;) {
        char *line = text, *limit = text + used + length;
        for (char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1) {
            *end = '\0';
            send_if_new(line, stamp);
        }
        used = (size_t)(limit - line);
        memmove(text, line, used);
    }
    own_file_close(&maps);
}

void mappings_cover(const unsigned long long *addresses, int count, bool has_unknown_callers)
{
    int known = 0;

    if (atomic_flag_test_and_set(&is_busy))
        return;
    if (atomic_exchange(&is_stale, false))
        range_count = 0;
    while (known < count && is_known(addresses[known]))
        known++;
    if (known < count || has_unknown_callers) {
        struct tally_record stamp = sender_record(TALLY_RECORD_MAPPING);
        /* Code with no frame pointers gives bogus caller addresses, which must not cause a scan for
         * each sample. */
        if (known == 0 || stamp.time - scanned_at > (known < count ? RESCAN_NS : 5ULL * RESCAN_NS))
            scan(stamp);
    }
    atomic_flag_clear(&is_busy);
}

void mappings_forget(void)
{
    atomic_store(&is_stale, true);
}

void mappings_reset_after_fork(void)
{
    mappings_forget();
    atomic_flag_clear(&is_busy);
}
