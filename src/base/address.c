/* HOST:PORT. */
#include "wirelag/base/address.h"

#include <stdio.h>
#include <string.h>

#include "wirelag/base/text.h"

static bool is_host(const char *host, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        const unsigned char c = (unsigned char)host[i];
        if (c <= ' ' || c == 0x7f || strchr("[]/@", c) != NULL)
            return false;
    }
    return len > 0;
}

enum wl_status wl_address_parse(const char *text, uint16_t default_port, struct wl_address *address,
                                struct wl_error *err)
{
    if (strstr(text, "://") != NULL)
        return wl_fail(err, WL_ERR_USAGE, "'%.200s' is a URL; write only HOST:PORT", text);

    const char *host = text;
    size_t host_len = strcspn(text, ":");
    const char *rest = text + host_len;
    if (text[0] == '[' && strchr(text, ']') != NULL) {
        host = text + 1;
        host_len = strcspn(host, "]");
        rest = host + host_len + 1;
    } else if (strchr(text, ':') != strrchr(text, ':')) {
        if (default_port == 0)
            return wl_fail(err, WL_ERR_USAGE,
                           "'%.200s' is not HOST:PORT; an IPv6 address goes in brackets, as in "
                           "[::1]:2000",
                           text);
        host_len = strlen(text);
        rest = text + host_len;
    }
    if (!is_host(host, host_len) || host_len >= sizeof address->host ||
        (rest[0] != '\0' && rest[0] != ':'))
        return wl_fail(err, WL_ERR_USAGE,
                       "'%.200s' is not an address; write HOST:PORT, as in localhost:2000", text);

    uint64_t port = default_port;
    if (rest[0] == '\0' && default_port == 0)
        return wl_fail(err, WL_ERR_USAGE, "'%.200s' has no port; write HOST:PORT", text);
    if (rest[0] == ':' && (!wl_parse_u64(rest + 1, &port) || port == 0 || port > UINT16_MAX))
        return wl_fail(err, WL_ERR_USAGE, "the port in '%.200s' must be a number from 1 to 65535",
                       text);

    memcpy(address->host, host, host_len);
    address->host[host_len] = '\0';
    address->port = (uint16_t)port;
    snprintf(address->service, sizeof address->service, "%u", (unsigned)address->port);
    return WL_OK;
}
