/* What the files of `tumble bots` share. Times are in seconds from the start of the run. */
#pragma once

#include "client/tumble_client.h"
#include "net/enet/relay.h"

#include <stdio.h>

/* A bucket for each millisecond up to 4,096. Above that, each doubling has 128 buckets, so they are within 1%. */
enum { HISTOGRAM_EXACT_MS = 4096, HISTOGRAM_STEPS = 128 };
enum { HISTOGRAM_BUCKETS = HISTOGRAM_EXACT_MS + 19 * HISTOGRAM_STEPS }; /* reach 2^31 ms, or 24 days */

typedef struct Histogram {
    uint64_t counts[HISTOGRAM_BUCKETS], total;
} Histogram;

typedef struct Bot {
    TumbleClient *client; /* NULL before its turn, and between visits */
    Relay *relay;         /* NULL on a clean link */
    double start_time;    /* of this visit, or of the next */
    double frame_time;    /* of its next poll, behind a relay */
    double leave_time, first_snapshot_time, last_snapshot_time;
    uint64_t snapshots;
    bool admitted;
    bool has_joined; /* it got the whole world, in this visit or an earlier one */
    bool in_world;   /* in this visit, which goes on when a script sends it to another server */
    TumbleId character;
    float home[2];
    TumbleInput input;
    uint32_t buttons; /* as last given */
    double turn_time, press_time;
} Bot;

typedef struct CloseTally {
    char *text;
    uint32_t count;
} CloseTally;

/* Sums over the visits that have ended. */
typedef struct BotTotals {
    uint32_t connected, joined, refused, dropped;
    uint32_t unfinished; /* bots that were still joining at the end, and had never finished */
    double seconds, bytes_down, bytes_up;
    double snapshot_seconds, snapshot_gaps;
    double corrections, largest_correction, checks, failed_checks;
    Histogram gaps, round_trips, joins, input_delays;
    Histogram staleness; /* the age of the newest snapshot, in each frame */
    Array(CloseTally) reasons;
} BotTotals;

/* A spread takes two: its median, and its 99th percentile. */
typedef enum Series {
    SERIES_PRESENT,
    SERIES_GAP,
    SERIES_INPUT_DELAY = SERIES_GAP + 2,
    SERIES_ROUND_TRIP = SERIES_INPUT_DELAY + 2,
    SERIES_BYTES_DOWN = SERIES_ROUND_TRIP + 2,
    SERIES_BYTES_UP,
    SERIES_CORRECTIONS,
    SERIES_COUNT,
} Series;

/* The figures since the point before. */
typedef struct BotPoint {
    double time, values[SERIES_COUNT];
} BotPoint;

typedef struct BotHistory {
    Array(BotPoint) points;
    uint32_t halvings; /* of the number of points a second */
    double sums[3];    /* as of the last point, as are the histograms: bytes down and up, and corrections */
    Histogram gaps, input_delays, round_trips;
} BotHistory;

/* Once a second. */
void history_note(BotHistory *history, const BotTotals *totals, const Bot *bots, uint32_t count, double now);
void history_write_page(const BotHistory *history, const BotTotals *totals, const char *address, bool passed,
                        FILE *out);
/* Once a frame, before the poll. */
void bot_play(Bot *bot, Random *random, double now);
void histogram_add(Histogram *histogram, double seconds);
/* In milliseconds; 0 for an empty one. */
uint32_t histogram_percentile(const Histogram *histogram, double share);
void totals_note_reason(BotTotals *totals, const char *text);
void totals_print_table(const BotTotals *totals, FILE *out);
/* Why bots were refused or dropped. The table ends with this. */
void totals_print_reasons(const BotTotals *totals, FILE *out);
void totals_print_json(const BotTotals *totals);
double totals_snapshot_rate(const BotTotals *totals);
void totals_free(BotTotals *totals);
