#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : (unsigned char)letter;
}

void text_copy(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);

    memmove(to, from, length);
    to[length] = '\0';
}

bool text_append(char *to, size_t size, const char *from)
{
    size_t used = strlen(to);

    text_copy(to + used, size - used, from);
    return strlen(from) < size - used;
}

char *text_trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

char *text_drop_blanks(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++)
        if (!strchr(BLANKS, *from))
            *to++ = *from;
    *to = '\0';
    return text;
}

int text_compare(const char *left, const char *right)
{
    for (; *left && lower(*left) == lower(*right); left++)
        right++;
    return lower(*left) - lower(*right);
}

int text_compare_unspaced(const char *left, const char *right, bool ignores_case)
{
    for (;; left++, right++) {
        left += strspn(left, BLANKS);
        right += strspn(right, BLANKS);
        int order = ignores_case ? lower(*left) - lower(*right) : *left - *right;
        if (order || !*left)
            return order;
    }
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (lower(*text) != lower(*prefix))
            return NULL;
    return text;
}

void text_change_case(char *text, bool to_upper)
{
    for (; *text; text++) {
        int letter = lower(*text);
        *text = (char)(to_upper && letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    }
}

bool text_is_raw_code(const char *text, uint64_t *code)
{
    const char *digits = text_after(text, "r0x") ? text + 3 : text_after(text, "r");
    size_t length = digits ? strspn(digits, "0123456789abcdefABCDEF") : 0;

    if (length == 0 || length > 2 * sizeof *code || digits[length])
        return false;
    *code = strtoull(digits, NULL, 16);
    return true;
}

uint64_t text_to_count(const char **text)
{
    uint64_t count = 0;

    for (; **text >= '0' && **text <= '9'; ++*text)
        count = count * 10 + (uint64_t)(**text - '0');
    return count;
}

/* glibc hands out one constant object for this, so there is nothing to free. */
locale_t text_plain_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

double text_to_double(const char *text, const char **end)
{
    return strtod_l(text, (char **)end, text_plain_locale());
}

char *text_next_event(char **list)
{
    char *name = *list + strspn(*list, EVENT_SEPARATORS), *from = name, *to = name;
    bool is_inside_slashes = false;

    for (; *from && !strchr(is_inside_slashes ? "\n" : ",;\n", *from); from++) {
        is_inside_slashes ^= *from == '/';
        if (!strchr("\"'" BLANKS, *from))
            *to++ = *from;
    }
    *list = from + (*from != '\0');
    *to = '\0';
    return *name ? name : NULL;
}

const char *environment_text(const char *name, char *buffer, size_t size)
{
    const char *value = getenv(name);

    text_copy(buffer, size, value ? value + strspn(value, BLANKS) : "");
    return *text_trim(buffer) ? buffer : NULL;
}

bool environment_flag(const char *name, bool fallback)
{
    char buffer[16];
    const char *value = environment_text(name, buffer, sizeof buffer);

    if (!value)
        return fallback;
    return !text_equal(value, "0") && !text_equal(value, "no") && !text_equal(value, "off") &&
           !text_equal(value, "false");
}
