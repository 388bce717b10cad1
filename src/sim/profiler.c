/* A made-up radio's processing times, printed as the SPARK profiler prints them. */
#include "board.h"

#include <math.h>
#include <string.h>

#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

#define SCENARIOS 3
#define PAYLOADS 8
#define STEPS 4 /* messages a scenario, so that few keys meet one */
#define HEADER_BYTES 4

/* The radio. */
#define SPI_US_PER_BYTE 0.25
#define TX_BASE_US 44.0
#define RX_BASE_US 51.5
#define RX_TX_BASE_US 55.0
#define RX_SETUP_US 39.5
#define RX_HIDDEN_BYTES 72.0 /* cross the SPI bus while the CPU is busy anyway */
#define NOISE_US 0.08
#define TIMER_TICKS_PER_US 160.0

enum series { TX_ONLY, RX_ONLY, BOTH_TX, BOTH_RX };

static const unsigned payloads[PAYLOADS] = {2, 4, 8, 16, 32, 64, 128, 250};
static const char *const links[SCENARIOS] = {"unidirectional transmission",
                                             "unidirectional reception", "bidirectional"};

static double time_us(uint32_t seed, enum series series, size_t row)
{
    double out_us = (HEADER_BYTES + payloads[row]) * SPI_US_PER_BYTE;
    double in_us = fmax(payloads[row] - RX_HIDDEN_BYTES, 0) * SPI_US_PER_BYTE;
    const double ideal_us[] = {
        [TX_ONLY] = TX_BASE_US + out_us,
        [RX_ONLY] = RX_BASE_US + in_us,
        [BOTH_TX] = RX_SETUP_US,
        [BOTH_RX] = RX_TX_BASE_US + in_us + out_us,
    };
    struct wl_rng rng = {(uint64_t)seed << 8 | (uint64_t)series << 4 | row};
    double us = ideal_us[series] + NOISE_US * wl_rng_unit(&rng);
    return round(us * TIMER_TICKS_PER_US) / TIMER_TICKS_PER_US;
}

static void print_rows(char *out, size_t size, uint32_t seed, size_t scenario)
{
    wl_text_append(out, size, "\r%62s\r", "");
    for (size_t row = 0; row < PAYLOADS; row++) {
        wl_text_append(out, size, "\r\n< Payload size: %u bytes >", payloads[row]);
        if (scenario != 1)
            wl_text_append(out, size, "\r\n\tTX Processing Time: %7.3f us",
                           time_us(seed, scenario == 0 ? TX_ONLY : BOTH_TX, row));
        if (scenario != 0)
            wl_text_append(out, size, "\r\n\tRX Processing Time: %7.3f us",
                           time_us(seed, scenario == 1 ? RX_ONLY : BOTH_RX, row));
    }
}

/* Like the real profiler, it works its constants out from the first and last rows. */
static void print_summary(char *out, size_t size, uint32_t seed)
{
    const size_t last = PAYLOADS - 1;
    double spi =
        (time_us(seed, TX_ONLY, last) - time_us(seed, TX_ONLY, 0)) / (payloads[last] - payloads[0]);
    double tx = time_us(seed, TX_ONLY, 0) - (HEADER_BYTES + payloads[0]) * spi;
    double rx = time_us(seed, RX_ONLY, 0);
    double rx_tx = time_us(seed, BOTH_RX, 0) - (HEADER_BYTES + payloads[0]) * spi;
    double threshold = payloads[last] - (time_us(seed, RX_ONLY, last) - rx) / spi;
    wl_text_append(out, size,
                   "\r\n\n=== SWC Profiler Summary ===\r\n"
                   "\r\n<<< Constants >>>"
                   "\r\n TX Base processing time: %.3f us"
                   "\r\n RX Base processing time: %.3f us"
                   "\r\n RX Payload processing threshold: %.3f Bytes"
                   "\r\n RX-TX Base processing time: %.3f us"
                   "\r\n SPI Time per Byte: %.6f us / Byte"
                   "\r\n SPI Speed: %.3f Mbps",
                   tx, rx, threshold, rx_tx, spi, 8 / spi);
    wl_text_append(out, size,
                   "\r\n\n< Processing Formulas >"
                   "\r\n << TX processing formula >>"
                   "\r\n   proc = %.3f us + (CMD_BYTE + MAC_HDR + nb_tx_byte) * %.3f us/byte"
                   "\r\n << RX processing formula >>"
                   "\r\n   proc = %.3f us + max((nb_rx_byte - %.3f), 0) * %.3f us/byte"
                   "\r\n << RX-TX processing formula >>"
                   "\r\n   proc = %.3f us + (max((nb_rx_byte - %.3f), 0) + "
                   "(CMD_BYTE + MAC_HDR + nb_tx_byte)) * %.3f us/byte\r\n",
                   tx, spi, rx, threshold, spi, rx_tx, threshold, spi);
}

size_t wl_sim_profiler_message(uint32_t seed, size_t message, char *out, size_t size)
{
    size_t scenario = message / STEPS, step = message % STEPS;
    out[0] = '\0';
    if (message == 0)
        wl_text_append(out, size, "\r\n\n=== Running SWC Profiler ===\r\n");
    else if (step == 0)
        print_rows(out, size, seed, scenario - 1);

    if (scenario == SCENARIOS) {
        print_summary(out, size, seed);
        return strlen(out);
    }
    if (step == 0)
        wl_text_append(out, size, "\r\n\nSCENARIO %zu: Measuring processing time for %s link.\r\n",
                       scenario + 1, links[scenario]);
    for (size_t i = 0; i < PAYLOADS / STEPS; i++)
        wl_text_append(out, size, "\rCurrent Payload size: %3u bytes",
                       payloads[step * (PAYLOADS / STEPS) + i]);
    return strlen(out);
}
