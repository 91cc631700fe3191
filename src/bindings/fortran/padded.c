#include "bindings/fortran/padded.h"

const char *padded_trim(struct trimmed *buffer, const char *padded, size_t hidden_length)
{
    size_t length = padded_length(padded, hidden_length);

    if (length >= sizeof buffer->text)
        length = sizeof buffer->text - 1;
    memcpy(buffer->text, padded, length);
    buffer->text[length] = '\0';
    return buffer->text;
}

void padded_assign(char *padded, size_t hidden_length, const char *text)
{
    size_t room = (uint32_t)hidden_length, length = strnlen(text, room);

    memcpy(padded, text, length);
    memset(padded + length, ' ', room - length);
}
