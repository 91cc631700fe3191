#include "sender.h"

#include "platform/clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static struct channel *channel;

struct channel *sender_connect(void)
{
    const char *path = secure_getenv(CHANNEL_VARIABLE);
    struct stat status;

    /* Once the recorder has ended, its path may come to mean any other file. */
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size < sizeof *channel)
        return NULL;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct channel *mapped =
        mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapped == MAP_FAILED)
        return NULL;
    if (mapped->magic == CHANNEL_MAGIC)
        channel = mapped;
    else
        munmap(mapped, (size_t)status.st_size);
    return channel;
}

struct tally_record sender_record(enum tally_record_kind kind)
{
    return (struct tally_record){.size = sizeof(struct tally_record),
                                 .kind = kind,
                                 .pid = getpid(),
                                 .tid = gettid(),
                                 .cpu = -1,
                                 .time = (uint64_t)clock_ns(CLOCK_MONOTONIC)};
}

bool sender_send(const struct tally_record *record, const void *payload, size_t size)
{
    unsigned index = atomic_fetch_add(&channel->next_slot, 1) % channel->slot_count;
    unsigned char expected = SLOT_FREE;
    struct slot *slot = &channel->slots[index];

    if (!atomic_compare_exchange_strong(&channel->states[index], &expected, SLOT_FILLING)) {
        atomic_fetch_add(&channel->losses, 1);
        return false;
    }
    slot->record = *record;
    if (size)
        memcpy(slot->text, payload, size < sizeof slot->text ? size : sizeof slot->text);
    atomic_store(&channel->states[index], SLOT_FULL);
    return true;
}
