/* The six constants: as the board printed them, as the rows give them, and whether they agree. */
#include <math.h>

#include "lines.h"

#define ROUNDING 0.0005 /* of anything printed with three decimals */

static double time_us(const struct wl_spark_run *run, enum wl_spark_series series, size_t row)
{
    return run->rows[row].times[series].max_us;
}

/* The board's own method, which uses only the first and last rows. The SPI time is the slope of
 * scenario 1. A base is its series' first time, less the transfer of what is sent. The RX threshold
 * is the last payload, less the bytes that explain how far scenario 2 rises. `slack` gets how far
 * rounding could move each constant. `spi` stands in for a first scenario that was missed. */
static void derive(struct wl_spark_run *run, double spi, double slack[WL_SPARK_CONSTANT_COUNT])
{
    const size_t last = run->row_count - 1;
    const double small = run->rows[0].payload;
    const double large = run->rows[last].payload;
    const double slope =
        (time_us(run, WL_SPARK_1_TX, last) - time_us(run, WL_SPARK_1_TX, 0)) / (large - small);
    spi = isnan(slope) ? spi : slope;
    spi = spi > 0 ? spi : NAN;
    const double transfer_us = (small + OVERHEAD_BYTES) * spi;
    const double rx_bytes =
        (time_us(run, WL_SPARK_2_RX, last) - time_us(run, WL_SPARK_2_RX, 0)) / spi;

    double *derived = run->derived;
    derived[WL_SPARK_SPI_US_PER_BYTE] = slope > 0 ? slope : NAN;
    derived[WL_SPARK_SPI_MBPS] = 8 / derived[WL_SPARK_SPI_US_PER_BYTE];
    derived[WL_SPARK_TX_BASE_US] = time_us(run, WL_SPARK_1_TX, 0) - transfer_us;
    derived[WL_SPARK_RX_BASE_US] = time_us(run, WL_SPARK_2_RX, 0);
    derived[WL_SPARK_RX_THRESHOLD_BYTES] = large - rx_bytes;
    derived[WL_SPARK_RX_TX_BASE_US] = time_us(run, WL_SPARK_3_RX, 0) - transfer_us;

    const double spi_slack = 2 * ROUNDING / (large - small) + 0.5e-6;
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        slack[i] = 2 * ROUNDING + (small + OVERHEAD_BYTES) * spi_slack;
    slack[WL_SPARK_SPI_US_PER_BYTE] = spi_slack;
    slack[WL_SPARK_SPI_MBPS] = ROUNDING + 8 * spi_slack / (spi * spi);
    slack[WL_SPARK_RX_THRESHOLD_BYTES] =
        ROUNDING + (2 * ROUNDING + fabs(rx_bytes) * spi_slack) / spi;
}

/* What the summary says. Its constants have no padding, but most of them are printed twice. */
struct summary {
    enum line_kind last; /* LINE_BANNER while there is no summary */
    enum line_kind first;
    bool has_gaps; /* in the run, which makes any figure suspect that nothing confirms */
    double stated[WL_SPARK_CONSTANT_COUNT];
    bool followed[WL_SPARK_CONSTANT_COUNT]; /* by the right line, or so far by none */
    double repeated[WL_SPARK_CONSTANT_COUNT];
};

static void read_summary(const struct transcript *transcript, struct summary *summary)
{
    *summary = (struct summary){.last = LINE_BANNER, .first = LINE_BANNER};
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        summary->stated[i] = summary->repeated[i] = NAN;
    for (size_t i = 0; i < transcript->count; i++) {
        const struct line *line = &transcript->lines[i];
        if (!line_in_summary(line->kind) || line->kind <= summary->last)
            continue;
        summary->first = summary->last == LINE_BANNER ? line->kind : summary->first;
        summary->has_gaps |= summary->last != LINE_BANNER && line->kind != summary->last + 1;
        summary->last = line->kind;
        if (line->kind >= LINE_TX_BASE && line->kind <= LINE_SPI_SPEED) {
            const size_t constant = line->kind - LINE_TX_BASE;
            summary->stated[constant] = line->numbers[0];
            summary->followed[constant] = i + 1 < transcript->count
                                              ? line[1].kind == line->kind + 1
                                              : transcript->ending != ENDING_JUMP;
        } else if (line->kind == LINE_TX_FORMULA) {
            summary->repeated[WL_SPARK_TX_BASE_US] = line->numbers[0];
        } else if (line->kind >= LINE_RX_FORMULA) {
            const bool rx = line->kind == LINE_RX_FORMULA;
            double *threshold = &summary->repeated[WL_SPARK_RX_THRESHOLD_BYTES];
            summary->repeated[rx ? WL_SPARK_RX_BASE_US : WL_SPARK_RX_TX_BASE_US] = line->numbers[0];
            if (*threshold != summary->stated[WL_SPARK_RX_THRESHOLD_BYTES])
                *threshold = line->numbers[1];
        }
    }
    summary->repeated[WL_SPARK_SPI_US_PER_BYTE] = 8 / summary->stated[WL_SPARK_SPI_MBPS];
    summary->repeated[WL_SPARK_SPI_MBPS] = 8 / summary->stated[WL_SPARK_SPI_US_PER_BYTE];
}

static bool is_repeated(const struct summary *summary, size_t constant)
{
    if (constant < WL_SPARK_SPI_US_PER_BYTE)
        return summary->stated[constant] == summary->repeated[constant];
    const double spi = summary->stated[WL_SPARK_SPI_US_PER_BYTE];
    return fabs(8 / spi - summary->stated[WL_SPARK_SPI_MBPS]) <= 2 * ROUNDING + 8e-6 / (spi * spi);
}

/* Characters before the decimal point. */
static int whole_width(double value)
{
    return (value < 0) + (fabs(value) < 10 ? 1 : (int)log10(fabs(value)) + 1);
}

static bool is_shorter(double value, double witness)
{
    return isfinite(witness) && whole_width(value) < whole_width(witness);
}

/* A constant that differs from what the rows give is kept and flagged later, unless lost bytes
 * could explain the difference. */
static bool is_believed(const struct summary *summary, size_t constant, double derived,
                        double slack)
{
    const double stated = summary->stated[constant];
    if (isnan(stated) || (constant >= WL_SPARK_SPI_US_PER_BYTE && stated <= 0))
        return false;
    if (is_repeated(summary, constant))
        return true;
    if (!summary->followed[constant])
        return false;
    if (isnan(derived) && isnan(summary->repeated[constant]))
        return !summary->has_gaps;
    return fabs(stated - derived) <= 2 * slack ||
           !(is_shorter(stated, derived) || is_shorter(stated, summary->repeated[constant]));
}

void wl_spark_resolve_constants(const struct transcript *transcript, struct wl_spark_run *run)
{
    struct summary summary;
    double slack[WL_SPARK_CONSTANT_COUNT];
    read_summary(transcript, &summary);
    summary.has_gaps |= run->note_count > 0;
    const size_t spi = WL_SPARK_SPI_US_PER_BYTE;
    derive(run, is_repeated(&summary, spi) ? summary.stated[spi] : NAN, slack);

    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++) {
        const struct wl_spark_constant_info *info =
            wl_spark_constant_info((enum wl_spark_constant)i);
        const bool believed = is_believed(&summary, i, run->derived[i], slack[i]);
        const bool missed = run->joined_late && transcript->count > 0 &&
                            transcript->lines[0].kind == summary.first &&
                            summary.first > LINE_TX_BASE + i;
        run->printed[i] = believed ? summary.stated[i] : NAN;
        run->constants[i] = believed ? run->printed[i] : run->derived[i];
        run->disagrees[i] = fabs(run->printed[i] - run->derived[i]) > 2 * slack[i];
        if (run->disagrees[i])
            wl_spark_note(run, "%s: the board's %.*f disagrees with the rows, which give %.*f %s",
                          info->label, info->decimals, run->printed[i], info->decimals,
                          run->derived[i], info->unit);
        else if (!believed && !missed && summary.last >= LINE_TX_BASE + i)
            wl_spark_note(run, "%s: the board's figure is left out, as it is damaged or lost",
                          info->label);
    }
}
