#include "sender.h"

#include "base/thread_id.h"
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

    /* The path is /proc/PID/fd/N. After the recorder has ended, another process may have that id,
     * so the file is checked. */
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
                                 .tid = current_tid(),
                                 .cpu = -1,
                                 .time = (uint64_t)clock_ns(CLOCK_MONOTONIC)};
}

/* Not by memcpy, which a sanitizer in the program would check against the stack's red zones. */
__attribute__((no_sanitize_address)) static void copy_stack(struct stack_copy *copy,
                                                            const struct tally_record *record)
{
    const volatile unsigned long long *words = record->as.sample.stack;

    memcpy(copy->registers, record->as.sample.registers, sizeof copy->registers);
    for (size_t i = 0; i < (size_t)record->as.sample.stack_size / sizeof *words; i++)
        copy->words[i] = words[i];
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
    if (record->kind == TALLY_RECORD_SAMPLE && record->as.sample.registers)
        copy_stack((struct stack_copy *)(channel->slots + channel->slot_count) + index, record);
    atomic_store(&channel->states[index], SLOT_FULL);
    return true;
}
