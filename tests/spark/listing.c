/* The profiler's output, for tests. */
#include "listing.h"

#include <math.h>
#include <stdio.h>

#include "support/unit.h"
#include "wirelag/base/text.h"

#define PUT(...) wl_text_append(listing->text, sizeof listing->text, __VA_ARGS__)

struct figures manual_figures(void)
{
    return (struct figures){
        .rows = 8,
        .payloads = {2, 4, 8, 16, 32, 64, 128, 250},
        .times_us = {{48.231, 48.638, 49.431, 51.044, 54.169, 60.562, 73.438, 97.838},
                     {53.062, 53.050, 53.112, 53.156, 53.294, 53.569, 62.081, 87.087},
                     {41.981, 41.950, 41.956, 41.956, 41.906, 41.962, 41.969, 41.962},
                     {58.288, 58.694, 59.475, 61.138, 64.538, 71.213, 91.263, 140.062}},
        .constants = {47.031, 53.062, 79.896, 57.087, 0.200025, 39.995},
    };
}

static double rounded(double value)
{
    return round(value * 1000) / 1000;
}

struct figures made_up_figures(size_t rows, double spi)
{
    struct figures figures = {.rows = rows,
                              .constants = {112.5, 131.25, 40.5, 150.75, spi, rounded(8 / spi)}};
    for (size_t row = 0; row < rows; row++) {
        const unsigned payload = row + 1 < rows ? 2U << row : rows == 8 ? 250 : 124;
        const double over = fmax(payload - 40.5, 0);
        figures.payloads[row] = payload;
        figures.times_us[WL_SPARK_1_TX][row] = rounded(112.5 + (payload + 4) * spi);
        figures.times_us[WL_SPARK_2_RX][row] =
            rounded(131.25 + over * spi + (over > 0 ? 0 : (double)row / 50));
        figures.times_us[WL_SPARK_3_TX][row] = rounded(104.1 + (double)row / 40);
        figures.times_us[WL_SPARK_3_RX][row] = rounded(150.75 + (over + payload + 4) * spi);
    }
    return figures;
}

static void print_time(struct listing *listing, const struct figures *figures, size_t series,
                       size_t row)
{
    const char *way = series == WL_SPARK_1_TX || series == WL_SPARK_3_TX ? "TX" : "RX";
    const double us = figures->times_us[series][row];
    if (!figures->all_statistics) {
        PUT("\r\n\t%s Processing Time: %7.3f us", way, us);
        return;
    }
    PUT("\r\n<< %s Processing Time >>", way);
    PUT("\r\n\tAverage: %7.3f us, count: 1000", us - 1.25);
    PUT("\r\n\tMax    : %7.3f us, index: %zu", us, 17 * row);
    PUT("\r\n\tMin    : %7.3f us, index: 803", us - 2);
    PUT("\r\n\tRange  :   2.000 us");
}

static void print_summary(struct listing *listing, const double *constants)
{
    const double spi = constants[WL_SPARK_SPI_US_PER_BYTE];
    const double threshold = constants[WL_SPARK_RX_THRESHOLD_BYTES];
    PUT("\r\n\n=== SWC Profiler Summary ===\r\n\n<<< Constants >>>\r\n");
    PUT(" TX Base processing time: %.3f us\r\n", constants[WL_SPARK_TX_BASE_US]);
    PUT(" RX Base processing time: %.3f us\r\n", constants[WL_SPARK_RX_BASE_US]);
    PUT(" RX Payload processing threshold: %.3f Bytes\r\n", threshold);
    PUT(" RX-TX Base processing time: %.3f us\r\n", constants[WL_SPARK_RX_TX_BASE_US]);
    PUT(" SPI Time per Byte: %.6f us / Byte\r\n", spi);
    PUT(" SPI Speed: %.3f Mbps\r\n", constants[WL_SPARK_SPI_MBPS]);
    PUT("\n< Processing Formulas >\r\n<< TX processing formula >>\r\n");
    PUT("   proc = %.3f us + (CMD_BYTE + MAC_HDR + nb_tx_byte) * %.3f us/byte\r\n",
        constants[WL_SPARK_TX_BASE_US], spi);
    PUT("<< RX processing formula >>\r\n");
    PUT("   proc = %.3f us + max((nb_rx_byte - %.3f), 0) * %.3f us/byte\r\n",
        constants[WL_SPARK_RX_BASE_US], threshold, spi);
    PUT("<< RX-TX processing formula >>\r\n");
    PUT("   proc = %.3f us + (max((nb_rx_byte - %.3f), 0) + (CMD_BYTE + MAC_HDR + nb_tx_byte)) * "
        "%.3f us/byte\r\n",
        constants[WL_SPARK_RX_TX_BASE_US], threshold, spi);
}

void print_listing(struct listing *listing, const struct figures *figures)
{
    static const char *const links[] = {"unidirectional transmission", "unidirectional reception",
                                        "bidirectional"};
    PUT("\r\n\n=== Running SWC Profiler ===\r\n");
    if (figures->dual_radio)
        PUT("\n**** Warning: Dual radio DUT ****\r\n"
            " 1. Make sure that there are two radios modules on the DUT device.\r\n"
            " 2. Make sure that both radios modules are within range of the helper device.\r\n\n");
    for (size_t i = 0; i < WL_SPARK_SCENARIOS; i++) {
        PUT("\r\n\nSCENARIO %zu: Measuring processing time for %s link.\r\n", i + 1, links[i]);
        for (size_t row = 0; row < figures->rows; row++)
            PUT("\rCurrent Payload size: %3u bytes", figures->payloads[row]);
        PUT("\r%62s\r", "");
        for (size_t row = 0; row < figures->rows; row++) {
            PUT("\r\n< Payload size: %u bytes >", figures->payloads[row]);
            print_time(listing, figures, i, row);
            if (i == WL_SPARK_3_TX)
                print_time(listing, figures, WL_SPARK_3_RX, row);
        }
    }
    print_summary(listing, figures->constants);
    listing->len = strlen(listing->text);
}

static void splice(struct listing *listing, char *start, const char *end, const char *text)
{
    const size_t len = strlen(text);
    memmove(start + len, end, strlen(end) + 1);
    for (size_t i = 0; i < len; i++)
        start[i] = text[i];
    listing->len = strlen(listing->text);
}

void replace_text(struct listing *listing, const char *from, const char *to)
{
    char *start = strstr(listing->text, from);
    require(start != NULL);
    splice(listing, start, start + strlen(from), to);
}

void lose_between(struct listing *listing, const char *from, const char *to)
{
    char *start = strstr(listing->text, from);
    require(start != NULL);
    start += strlen(from);
    const char *end = strstr(start, to);
    require(end != NULL);
    splice(listing, start, end, "");
}

struct wl_spark *parse_listing(const struct listing *listing)
{
    struct wl_spark *spark = wl_spark_new();
    require(spark != NULL);
    wl_spark_feed(spark, (const uint8_t *)listing->text, listing->len);
    wl_spark_finish(spark);
    return spark;
}

void assert_truthful(const struct wl_spark_run *run, const struct figures *figures)
{
    for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        for (size_t row = 0; row < run->row_count; row++) {
            const struct wl_spark_time *time = &run->rows[row].times[series];
            if (isnan(time->max_us))
                continue;
            const double us = figures->times_us[series][row];
            if (run->rows[row].payload != figures->payloads[row] || time->max_us != us ||
                fabs(time->average_us - (us - 1.25)) > 1e-6 || (time->count % 1000) != 0)
                fail_msg("series %zu, %u bytes: %.3f, not %.3f", series, run->rows[row].payload,
                         time->max_us, us);
        }
    }
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        if (fabs(run->printed[i] - figures->constants[i]) > 1e-9 ||
            fabs(run->derived[i] - figures->constants[i]) > 0.005)
            fail_msg("constant %zu: %f and %f, not %f", i, run->printed[i], run->derived[i],
                     figures->constants[i]);
}
