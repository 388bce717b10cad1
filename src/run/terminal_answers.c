#include "terminal_answers.h"

#include <string.h>

/* OSC, DCS or APC, which no key sends whole: colours, settings, capabilities and graphics. */
static size_t control_string_length(const char *text)
{
    const size_t end = 2 + strcspn(text + 2, "\a\033\r\n");
    if (text[end] == '\a')
        return end + 1;
    return strncmp(text + end, "\033\\", 2) == 0 ? end + 2 : 0;
}

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

static size_t control_sequence_length(const char *text, bool position_asked)
{
    const char *parameters = text + 2;
    const size_t parameters_len = strspn(parameters, "0123456789;:?>=");
    const char *final = parameters + parameters_len;
    const size_t len = (size_t)(final + 1 - text);
    if (strncmp(final, "$y", 2) == 0) /* the state of a mode */
        return len + 1;
    if (*final < '@' || *final > '~')
        return 0;
    if (parameters_len == 0) /* focus gained or lost */
        return is_one_of(*final, "IO") ? len : 0;
    const bool may_be_f3 = *final == 'R' && strncmp(parameters, "1;", 2) == 0;
    if (may_be_f3 && !position_asked)
        return 0;
    /* No key has private parameters. The others report position, status, window and line. */
    return is_one_of(parameters[0], "?>=") || is_one_of(*final, "Rntx") ? len : 0;
}

size_t wl_terminal_answer_length(const char *text, bool position_asked)
{
    if (text[0] != '\033')
        return 0;
    if (text[1] == '[')
        return control_sequence_length(text, position_asked);
    return is_one_of(text[1], "]P_") ? control_string_length(text) : 0;
}
