#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_same_letter(char left, char right)
{
    return left == right ||
           ((left ^ right) == ('a' ^ 'A') && text_lower(left) == text_lower(right));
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
    while (text_is_blank(*text))
        text++;
    for (size_t length = strlen(text); length && text_is_blank(text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

char *text_drop_blanks(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++)
        if (!text_is_blank(*from))
            *to++ = *from;
    *to = '\0';
    return text;
}

int text_compare(const char *left, const char *right)
{
    for (; *left && is_same_letter(*left, *right); left++)
        right++;
    return text_lower(*left) - text_lower(*right);
}

int text_compare_unspaced(const char *left, const char *right, bool ignores_case)
{
    for (;; left++, right++) {
        left += strspn(left, BLANKS);
        right += strspn(right, BLANKS);
        int order = ignores_case ? text_lower(*left) - text_lower(*right) : *left - *right;
        if (order || !*left)
            return order;
    }
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (!is_same_letter(*text, *prefix))
            return NULL;
    return text;
}

void text_change_case(char *text, bool to_upper)
{
    for (; *text; text++) {
        int letter = text_lower(*text);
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

uint64_t text_to_number(const char **text)
{
    const char *digits = text_after(*text, "0x");
    uint64_t number = 0;

    if (!digits)
        return text_to_count(text);
    for (*text = digits;; ++*text) {
        int letter = text_lower(**text);
        if ((letter < '0' || letter > '9') && (letter < 'a' || letter > 'f'))
            return number;
        number = number * 16 + (uint64_t)(letter <= '9' ? letter - '0' : letter - 'a' + 10);
    }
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

bool text_is_path(const char *name, size_t length)
{
    const size_t suffix = strlen(".txt");

    return name[strspn(name, ".")] == '/' ||
           (length > suffix && text_after(name + length - suffix, ".txt") &&
            !memchr(name, ':', length));
}

char *text_next_event(char **list)
{
    char *name = *list + strspn(*list, EVENT_SEPARATORS), *from = name, *to = name;
    bool is_inside_slashes = false;
    size_t length = strcspn(name, ",;\n"), trimmed = length;

    while (trimmed && strchr(EVENT_SEPARATORS, name[trimmed - 1]))
        trimmed--;
    if (text_is_path(name, trimmed)) {
        *list = name + length + (name[length] != '\0');
        name[trimmed] = '\0';
        return name;
    }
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

    *buffer = '\0';
    if (!value)
        return NULL;
    text_copy(buffer, size, value + strspn(value, BLANKS));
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
