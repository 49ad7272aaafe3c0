/* The page of `tumble bots --report`: the table, and plots over time. It needs no script and no other file. */
#include "apps/cli/bots.h"

#include <math.h>

enum { MAX_POINTS = 1024, WIDTH = 720, HEIGHT = 140, LEFT = 60, TOP = 10, GRID_LINES = 4 };

static const struct {
    const char *title, *labels[2]; /* the second series follows the first, if it has a label */
    Series first;
} plots[] = {
    {"Bots", {"connected"}, SERIES_PRESENT},
    {"Between snapshots, ms", {"median", "99%"}, SERIES_GAP},
    {"Input delay, ms", {"median", "99%"}, SERIES_INPUT_DELAY},
    {"Round trip, ms", {"median", "99%"}, SERIES_ROUND_TRIP},
    {"Bytes a second for each bot", {"down", "up"}, SERIES_BYTES_DOWN},
    {"Corrections a second", {"all bots"}, SERIES_CORRECTIONS},
};

/* The median and the 99th percentile of what was added since `before`, which is brought up to date. */
static void note_spread(double *values, const Histogram *now, Histogram *before) {
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) before->counts[i] = now->counts[i] - before->counts[i];
    before->total = now->total - before->total;
    values[0] = histogram_percentile(before, 0.5);
    values[1] = histogram_percentile(before, 0.99);
    *before = *now;
}

/* A long run keeps half of its points, and the higher value of each pair. */
static void thin_out(BotHistory *history) {
    for (uint32_t i = 0; i < MAX_POINTS / 2; i++) {
        BotPoint early = history->points.items[2 * i], merged = history->points.items[2 * i + 1];
        for (int series = 0; series < SERIES_COUNT; series++)
            merged.values[series] = fmax(merged.values[series], early.values[series]);
        history->points.items[i] = merged;
    }
    history->points.count = MAX_POINTS / 2;
    history->halvings++;
}

void history_note(BotHistory *history, const BotTotals *totals, const Bot *bots, uint32_t count, double now) {
    double seconds = now - (history->points.count ? array_last(&history->points).time : 0);
    if (seconds < 0.9 * (1 << history->halvings)) return;
    BotPoint point = {now};
    double sums[] = {totals->bytes_down, totals->bytes_up, totals->corrections};
    static const int32_t stats[] = {TUMBLE_STAT_BYTES_RECEIVED, TUMBLE_STAT_BYTES_SENT, TUMBLE_STAT_CORRECTIONS};
    for (const Bot *bot = bots; bot < bots + count; bot++) {
        point.values[SERIES_PRESENT] += bot->admitted;
        for (size_t i = 0; bot->admitted && i < COUNT_OF(stats); i++) sums[i] += tumble_stat(bot->client, stats[i]);
    }
    for (int i = 0; i < (int)COUNT_OF(stats); i++) {
        double sharers = stats[i] == TUMBLE_STAT_CORRECTIONS ? 1 : fmax(1, point.values[SERIES_PRESENT]);
        point.values[SERIES_BYTES_DOWN + i] = (sums[i] - history->sums[i]) / seconds / sharers;
        history->sums[i] = sums[i];
    }
    note_spread(&point.values[SERIES_GAP], &totals->gaps, &history->gaps);
    note_spread(&point.values[SERIES_INPUT_DELAY], &totals->input_delays, &history->input_delays);
    note_spread(&point.values[SERIES_ROUND_TRIP], &totals->round_trips, &history->round_trips);
    array_push(&history->points, point);
    if (history->points.count == MAX_POINTS) thin_out(history);
}

/* The least of 1, 2, 5, 10 and so on whose GRID_LINES steps reach `most`. */
static double grid_step(double most) {
    double step = 1;
    for (int i = 0; step * GRID_LINES < most; i++) step *= i % 3 == 1 ? 2.5 : 2;
    return step;
}

static void write_grid(FILE *out, double across, double up) {
    for (int i = 0; i <= GRID_LINES; i++) {
        int x = LEFT + WIDTH * i / GRID_LINES, y = TOP + HEIGHT - HEIGHT * i / GRID_LINES;
        fprintf(out, "<path d='M%d %dh%d' stroke='#8884'/>", LEFT, y, WIDTH);
        fprintf(out, "<text x='%d' y='%d' text-anchor='end'>%.0f</text>", LEFT - 8, y + 4, up * i / GRID_LINES);
        fprintf(out, "<text x='%d' y='%d' text-anchor='middle'>%.4g s</text>\n", x, TOP + HEIGHT + 18,
                across * i / GRID_LINES);
    }
}

static void write_plot(FILE *out, const BotHistory *history, size_t plot) {
    static const char *const colors[] = {"#1f77d0", "#e08a1e"};
    int first = (int)plots[plot].first, lines = plots[plot].labels[1] ? 2 : 1;
    double across = history->points.count ? ceil(array_last(&history->points).time - 0.1) : 1, up = 0;
    array_each(const BotPoint, point, &history->points)
        up = fmax(up, fmax(point->values[first], point->values[first + lines - 1]));
    up = GRID_LINES * grid_step(up);
    fprintf(out, "<h2>%s", plots[plot].title);
    for (int line = 0; line < lines; line++)
        fprintf(out, " <small style='color:%s'>%s</small>", colors[line], plots[plot].labels[line]);
    fprintf(out, "</h2>\n<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n", LEFT + WIDTH + 30, TOP + HEIGHT + 24,
            plots[plot].title);
    write_grid(out, across, up);
    for (int line = 0; line < lines; line++) {
        fprintf(out, "<polyline fill='none' stroke-width='2' stroke='%s' points='", colors[line]);
        array_each(const BotPoint, point, &history->points)
            fprintf(out, "%.1f,%.1f ", LEFT + WIDTH * point->time / across,
                    TOP + HEIGHT * (1 - point->values[first + line] / up));
        fputs("'/>\n", out);
    }
    fputs("</svg>\n", out);
}

static void write_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

void history_write_page(const BotHistory *history, const BotTotals *totals, const char *address, bool passed,
                        FILE *out) {
    fputs("<!doctype html>\n<html lang='en'><meta charset='utf-8'><title>tumble bots</title>\n<style>"
          ":root{color-scheme:light dark}body{font:15px sans-serif;max-width:56em;margin:2em auto;padding:0 1em}"
          "h2{font-size:1em;margin:2em 0 .3em}small{margin-left:1em}text{font-size:12px;fill:currentColor}</style>\n"
          "<h1>Load test of ",
          out);
    write_text(out, address);
    fprintf(out, ": %s</h1>\n<pre>", passed ? "passed" : "failed");
    char *table = NULL;
    size_t size;
    FILE *memory = open_memstream(&table, &size);
    if (memory) {
        totals_print_table(totals, memory);
        fclose(memory);
        write_text(out, table);
    }
    free(table);
    fputs("</pre>\n", out);
    for (size_t plot = 0; plot < COUNT_OF(plots); plot++) write_plot(out, history, plot);
    fputs("</html>\n", out);
}
