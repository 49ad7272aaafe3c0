/* What the files of `tumble bots` share. Times are in seconds from the start of the run. */
#pragma once

#include "client/tumble_client.h"
#include "net/relay.h"

enum { HISTOGRAM_MAX_MS = 4000 };

/* Whole milliseconds; the last bucket holds all that took longer. */
typedef struct Histogram {
    uint64_t counts[HISTOGRAM_MAX_MS + 1], total;
} Histogram;

typedef struct Bot {
    TumbleClient *client; /* NULL before its turn, and between visits */
    Relay *relay;         /* NULL on a clean link */
    double start_time;    /* of this visit, or of the next */
    double leave_time, first_snapshot_time, last_snapshot_time;
    uint64_t snapshots;
    bool admitted;
    TumbleId character;
    float home[2];
    TumbleInput input;
    double turn_time, press_time;
} Bot;

typedef struct CloseTally {
    char *text;
    uint32_t count;
} CloseTally;

/* Sums over the visits that have ended. */
typedef struct BotTotals {
    uint32_t connected, refused, dropped;
    double seconds, bytes_down, bytes_up;
    double snapshot_seconds, snapshot_gaps;
    double corrections, largest_correction;
    Histogram gaps, round_trips, joins, input_delays;
    Array(CloseTally) reasons;
} BotTotals;

/* Once a frame, before the poll. */
void bot_play(Bot *bot, Random *random, double now);
void histogram_add(Histogram *histogram, double seconds);
/* In milliseconds; 0 for an empty one. */
uint32_t histogram_percentile(const Histogram *histogram, double share);
void totals_note_reason(BotTotals *totals, const char *text);
void totals_print_table(const BotTotals *totals);
void totals_print_json(const BotTotals *totals);
double totals_snapshot_rate(const BotTotals *totals);
void totals_free(BotTotals *totals);
