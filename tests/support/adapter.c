#include "adapter.h"

#include <stdlib.h>

enum { FTDI_PACKET_BYTES = 62, DEBUG_PROBE_BYTES = 16 };

const char *adapter_name(enum adapter_kind kind)
{
    static const char *const names[] = {"none", "1 ms", "Uno", "Debug Probe", "FTDI"};
    return names[kind];
}

void adapter_start(struct adapter *adapter, enum adapter_kind kind, int64_t byte_ns, int64_t now_ns)
{
    const int64_t periods_ns[] = {1, WL_MS, 4096 * WL_US, DEBUG_PROBE_BYTES * byte_ns, 16 * WL_MS};
    adapter->kind = kind;
    adapter->period_ns = periods_ns[kind];
    adapter->started_ns = now_ns;
    adapter->put = adapter->taken = 0;
}

void adapter_put(struct adapter *adapter, uint8_t byte, int64_t time_ns)
{
    if (adapter->put - adapter->taken == ADAPTER_BYTES)
        abort();
    adapter->times_ns[adapter->put % ADAPTER_BYTES] = time_ns;
    adapter->bytes[adapter->put++ % ADAPTER_BYTES] = byte;
}

static int64_t arrival_ns(const struct adapter *adapter, size_t ahead)
{
    const size_t index = adapter->taken + ahead;
    return index < adapter->put ? adapter->times_ns[index % ADAPTER_BYTES] : WL_NEVER;
}

int64_t adapter_next_ns(const struct adapter *adapter)
{
    if (adapter->taken == adapter->put)
        return WL_NEVER;
    const int64_t period_ns = adapter->period_ns;
    const int64_t periods =
        (arrival_ns(adapter, 0) - adapter->started_ns + period_ns - 1) / period_ns;
    const int64_t timer_ns = adapter->started_ns + periods * period_ns;
    if (adapter->kind != ADAPTER_FTDI)
        return timer_ns;
    return wl_min_ns(timer_ns, arrival_ns(adapter, FTDI_PACKET_BYTES - 1));
}

size_t adapter_read(struct adapter *adapter, int64_t now_ns, uint8_t *bytes, size_t size)
{
    size_t len = 0;
    for (int64_t due_ns = 0; len < size && (due_ns = adapter_next_ns(adapter)) <= now_ns;) {
        while (len < size && arrival_ns(adapter, 0) <= due_ns)
            bytes[len++] = adapter->bytes[adapter->taken++ % ADAPTER_BYTES];
        adapter->started_ns = due_ns;
    }
    return len;
}
