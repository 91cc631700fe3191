#include "formats.h"

#include "registry.h"

#include <unistd.h>

#undef mmap

enum { MAX_FORMATS = 32 };

static pthread_mutex_t formats_lock = PTHREAD_MUTEX_INITIALIZER;
static const struct pfm_smpl_fmt *formats[MAX_FORMATS] = {&pfm2_default_format};

void pfm2_unlock_formats_after_fork(void)
{
    pthread_mutex_init(&formats_lock, NULL);
}

static const struct pfm_smpl_fmt *format_named(const char *name)
{
    for (int i = 0; i < MAX_FORMATS; i++)
        if (formats[i] && strcmp(formats[i]->fmt_name, name) == 0)
            return formats[i];
    return NULL;
}

static bool replace_format(const struct pfm_smpl_fmt *old, const struct pfm_smpl_fmt *new)
{
    for (int i = 0; i < MAX_FORMATS; i++)
        if (formats[i] == old) {
            formats[i] = new;
            return true;
        }
    return false;
}

int pfm_fmt_register(struct pfm_smpl_fmt *format)
{
    int result = -EBUSY;

    if (!format || !format->fmt_name || !format->fmt_handler)
        return -EINVAL;
    pthread_mutex_lock(&formats_lock);
    if (!format_named(format->fmt_name))
        result = replace_format(NULL, format) ? 0 : -ENOMEM;
    pthread_mutex_unlock(&formats_lock);
    return result;
}

int pfm_fmt_unregister(struct pfm_smpl_fmt *format)
{
    pthread_mutex_lock(&formats_lock);
    bool is_found = format && replace_format(format, NULL);
    pthread_mutex_unlock(&formats_lock);
    return is_found ? 0 : -EINVAL;
}

static int allocate(struct sample_buffer *buffer, size_t size)
{
    struct rlimit limit;

    if (size > PTRDIFF_MAX || (getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && size > limit.rlim_cur))
        return -ENOMEM;
    int file = memfd_create("perfmon2", MFD_CLOEXEC);
    if (file < 0)
        return -errno;
    /* Populated, so that storing a sample adds no page fault to the counts. */
    void *memory = ftruncate(file, (off_t)size) != 0 ? MAP_FAILED
                                                     : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                                            MAP_SHARED | MAP_POPULATE, file, 0);
    if (memory == MAP_FAILED) {
        close(file);
        return -ENOMEM;
    }
    *buffer = (struct sample_buffer){.memory = memory, .size = size, .file = own_file_adopt(file)};
    return 0;
}

int pfm2_open_buffer(struct pfm_context *context, const char *name, void *argument, size_t size)
{
    uint16_t pmds = (uint16_t)__builtin_popcountll(context->registers.pmds);
    size_t buffer_size = 0;
    int result = 0;

    pthread_mutex_lock(&formats_lock);
    const struct pfm_smpl_fmt *format = format_named(name);
    pthread_mutex_unlock(&formats_lock);
    if (!format || size != format->fmt_arg_size)
        return -EINVAL;
    if (size && !argument)
        return -EFAULT;
    if (format->fmt_validate)
        result = format->fmt_validate(context->flags, pmds, argument);
    if (result == 0 && format->fmt_getsize)
        result = format->fmt_getsize(context->flags, argument, &buffer_size);
    if (result == 0 && buffer_size)
        result = allocate(&context->buffer, buffer_size);
    if (result == 0 && format->fmt_init)
        result = format->fmt_init(context, context->buffer.memory, context->flags, pmds, argument);
    if (result == 0)
        context->buffer.format = format;
    return result > 0 ? -EINVAL : result;
}

void pfm2_close_buffer(struct sample_buffer *buffer, bool in_forked_child)
{
    if (buffer->format && buffer->format->fmt_exit && !in_forked_child)
        buffer->format->fmt_exit(buffer->memory);
    if (buffer->memory) {
        munmap(buffer->memory, buffer->size);
        own_file_close(&buffer->file);
    }
    *buffer = (struct sample_buffer){0};
}

void *pfm_mmap(void *address, size_t size, int protection, int flags, int fd, int64_t offset)
{
    const struct pfm_context *context = flags & MAP_ANONYMOUS ? NULL : pfm2_find(fd);

    if (!context)
        return mmap(address, size, protection, flags, fd, offset);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (context->is_inherited || !context->buffer.memory || (protection & PROT_WRITE) ||
        offset != 0 || size > (context->buffer.size + page - 1) / page * page) {
        errno = EINVAL;
        return MAP_FAILED;
    }
    return mmap(address, size, protection, (flags & ~MAP_TYPE) | MAP_SHARED,
                own_file_fd(&context->buffer.file), 0);
}
