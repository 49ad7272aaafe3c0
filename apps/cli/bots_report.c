/* The figures of `tumble bots`. */
#include "apps/cli/bots.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_REASONS = 20 };

/* The longest time that falls in the bucket. */
static double bucket_ms(int bucket) {
    int steps = bucket - HISTOGRAM_EXACT_MS;
    return steps <= 0 ? bucket : HISTOGRAM_EXACT_MS * exp2((double)steps / HISTOGRAM_STEPS);
}

void histogram_add(Histogram *histogram, double seconds) {
    double ms = round(fmax(0, seconds) * 1000), bucket = ms;
    if (ms > HISTOGRAM_EXACT_MS) bucket = HISTOGRAM_EXACT_MS + ceil(HISTOGRAM_STEPS * log2(ms / HISTOGRAM_EXACT_MS));
    histogram->counts[(size_t)fmin(bucket, HISTOGRAM_BUCKETS - 1)]++;
    histogram->total++;
}

uint32_t histogram_percentile(const Histogram *histogram, double share) {
    int bucket = 0;
    for (uint64_t seen = histogram->counts[0]; (double)seen < share * (double)histogram->total;)
        seen += histogram->counts[++bucket];
    return (uint32_t)bucket_ms(bucket);
}

void totals_note_reason(BotTotals *totals, const char *text) {
    array_each(CloseTally, tally, &totals->reasons) {
        if (strcmp(tally->text, text) != 0) continue;
        tally->count++;
        return;
    }
    if (totals->reasons.count < MAX_REASONS) array_push(&totals->reasons, (CloseTally){memory_copy_text(text), 1});
}

static double ratio(double amount, double seconds) { return seconds > 0 ? amount / seconds : 0; }

double totals_snapshot_rate(const BotTotals *totals) { return ratio(totals->snapshot_gaps, totals->snapshot_seconds); }

static void print_row(FILE *out, const char *name, const Histogram *h) {
    fprintf(out, "%-26s %8u %8u %8u\n", name, histogram_percentile(h, 0.5), histogram_percentile(h, 0.99),
            histogram_percentile(h, 1));
}

void totals_print_table(const BotTotals *totals, FILE *out) {
    fprintf(out, "%-26s %8u\n%-26s %8u\n", "connected", totals->connected, "joined", totals->joined);
    fprintf(out, "%-26s %8u\n%-26s %8u\n", "refused", totals->refused, "dropped", totals->dropped);
    fprintf(out, "%-26s %8.1f\n", "snapshots a second", totals_snapshot_rate(totals));
    fprintf(out, "%-26s %8.0f\n", "bytes a second down", ratio(totals->bytes_down, totals->seconds));
    fprintf(out, "%-26s %8.0f\n", "bytes a second up", ratio(totals->bytes_up, totals->seconds));
    fprintf(out, "%-26s %8.0f\n%-26s %8.3f\n", "corrections", totals->corrections, "largest correction",
            totals->largest_correction);
    fprintf(out, "%-26s %8.0f\n%-26s %8.0f\n", "checksums compared", totals->checks, "checksums that differed",
            totals->failed_checks);
    fprintf(out, "\n%-26s %8s %8s %8s\n", "milliseconds", "median", "99%", "most");
    print_row(out, "between snapshots", &totals->gaps);
    print_row(out, "age of the newest poses", &totals->staleness);
    print_row(out, "round trip", &totals->round_trips);
    print_row(out, "input delay", &totals->input_delays);
    print_row(out, "to join", &totals->joins);
    totals_print_reasons(totals, out);
}

void totals_print_reasons(const BotTotals *totals, FILE *out) {
    array_each(const CloseTally, tally, &totals->reasons) {
        fprintf(out, "%s%u closed: ", tally == totals->reasons.items ? "\n" : "", tally->count);
        for (const char *c = tally->text; *c; c++) fputc((unsigned char)*c < ' ' ? '?' : *c, out);
        fputc('\n', out);
    }
}

static void print_json_spread(const char *name, const Histogram *h) {
    printf(", \"%s\": {\"p50\": %u, \"p99\": %u, \"max\": %u}", name, histogram_percentile(h, 0.5),
           histogram_percentile(h, 0.99), histogram_percentile(h, 1));
}

void totals_print_json(const BotTotals *totals) {
    printf("{\"connected\": %u, \"refused\": %u, \"dropped\": %u, \"snapshotHz\": %.3f, \"bytesDownPerSecond\": %.1f, "
           "\"bytesUpPerSecond\": %.1f",
           totals->connected, totals->refused, totals->dropped, totals_snapshot_rate(totals),
           ratio(totals->bytes_down, totals->seconds), ratio(totals->bytes_up, totals->seconds));
    printf(", \"joined\": %u", totals->joined);
    printf(", \"corrections\": %.0f, \"largestCorrection\": %.4f", totals->corrections, totals->largest_correction);
    printf(", \"checks\": %.0f, \"failedChecks\": %.0f", totals->checks, totals->failed_checks);
    print_json_spread("inputDelayMs", &totals->input_delays);
    print_json_spread("snapshotGapMs", &totals->gaps);
    print_json_spread("poseAgeMs", &totals->staleness);
    print_json_spread("roundTripMs", &totals->round_trips);
    print_json_spread("joinMs", &totals->joins);
    puts("}");
}

void totals_free(BotTotals *totals) {
    array_each(CloseTally, tally, &totals->reasons) free(tally->text);
    array_free(&totals->reasons);
}
