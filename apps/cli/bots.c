/* tumble bots */
#include "apps/cli/bots.h"

#include "apps/cli/commands.h"
#include "apps/cli/credentials.h"
#include "apps/cli/web_dial.h"
#include "base/clock.h"
#include "base/flags.h"
#include "base/open_files.h"
#include "client/client.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Bots are polled as a game would be, once a frame; a relay's delays need finer steps. */
#define FRAME_SECONDS (1.0 / 60)
#define IMPAIRED_FRAME_SECONDS 0.004
/* Unless --ramp says otherwise. All at once, they would overflow the server's spare places for handshakes. */
#define JOINS_PER_SECOND 500
/* So many take much of a core. A server on the same machine then goes first, as it would if they were elsewhere. */
enum { LARGE_SWARM = 300, NICENESS = 10 };

typedef struct Swarm {
    DialKind dial;
    NetAddress server;
    Credentials credentials;
    LinkFaults faults;
    double seconds, stay; /* `stay` is 0 for the whole run */
    bool impaired, predict, idle;
    int64_t copies;
    Random random;
    uint64_t start_ns;
    Array(Bot) bots;
    BotTotals totals;
    BotHistory history;
} Swarm;

typedef struct Thresholds {
    double least_rate, longest_gap, longest_input_delay, most_corrections;
} Thresholds;

static double now_of(const Swarm *swarm) { return (double)(clock_now_ns() - swarm->start_ns) * 1e-9; }

/* A thousand copies of a large world would fill the memory, and decoding them a core. The server cannot tell. */
static void choose_copy(const Swarm *swarm, Bot *bot) {
    if (swarm->predict || bot - swarm->bots.items < swarm->copies)
        tumble_set_checking(bot->client, true);
    else if (tumble_state(bot->client) != TUMBLE_CLOSED)
        bot->client->without_copy = true;
}

static void arrive(Swarm *swarm, Bot *bot, double now) {
    *bot = (Bot){.start_time = now, .leave_time = INFINITY, .has_joined = bot->has_joined};
    if (swarm->stay > 0) bot->leave_time = now + swarm->stay * (0.5 + random_unit(&swarm->random));
    Error err;
    bool relayed = swarm->impaired && swarm->dial == DIAL_ENET;
    if (relayed) bot->relay = relay_create(swarm->server, swarm->faults, random_bits(&swarm->random), &err);
    if (relayed && !bot->relay) {
        swarm->totals.refused++;
        totals_note_reason(&swarm->totals, err.text);
        bot->start_time = INFINITY;
        return;
    }
    char name[32], address[NET_ADDRESS_TEXT_BYTES];
    uint32_t index = (uint32_t)(bot - swarm->bots.items);
    snprintf(name, sizeof name, "Bot%u", index + 1);
    net_address_format(bot->relay ? relay_address(bot->relay) : swarm->server, address);
    const char *token = credentials_token(&swarm->credentials, index, name, false);
    TumbleOptions options = {sizeof options, TUMBLE_PLAYER, name, .token = token};
    bot->client =
        swarm->dial ? web_dial(swarm->dial, swarm->server, &options, swarm->faults) : tumble_connect(address, &options);
    choose_copy(swarm, bot);
    if (swarm->predict) tumble_predict(bot->client);
}

/* One that was still connecting when the run ended counts as refused, unless it was only coming back. */
static void leave(Swarm *swarm, Bot *bot, double now, bool returning) {
    BotTotals *totals = &swarm->totals;
    bool closed = tumble_state(bot->client) == TUMBLE_CLOSED;
    bool unanswered = !bot->admitted && !(swarm->stay > 0 && totals->connected);
    if (closed || unanswered) {
        ++*(bot->admitted ? &totals->dropped : &totals->refused);
        totals_note_reason(totals, closed ? tumble_close_text(bot->client) : "the server did not answer");
    }
    if (bot->admitted) {
        totals->seconds += now - bot->start_time;
        totals->bytes_down += tumble_stat(bot->client, TUMBLE_STAT_BYTES_RECEIVED);
        totals->corrections += tumble_stat(bot->client, TUMBLE_STAT_CORRECTIONS);
        totals->largest_correction =
            fmax(totals->largest_correction, tumble_stat(bot->client, TUMBLE_STAT_LARGEST_CORRECTION));
        totals->checks += tumble_stat(bot->client, TUMBLE_STAT_CHECKS);
        totals->failed_checks += tumble_stat(bot->client, TUMBLE_STAT_CHECKS_FAILED);
        totals->bytes_up += tumble_stat(bot->client, TUMBLE_STAT_BYTES_SENT);
    }
    if (bot->snapshots) {
        totals->snapshot_gaps += (double)bot->snapshots - 1;
        totals->snapshot_seconds += bot->last_snapshot_time - bot->first_snapshot_time;
    }
    tumble_destroy(bot->client);
    relay_destroy(bot->relay);
    /* The pause lets the server notice that the place is free. */
    *bot = (Bot){.start_time = returning && !closed ? now + 0.1 : INFINITY, .has_joined = bot->has_joined};
}

static void note_event(BotTotals *totals, Bot *bot, const TumbleEvent *event, double now) {
    if (event->kind == TUMBLE_EVENT_SNAPSHOT) {
        if (bot->snapshots++)
            histogram_add(&totals->gaps, now - bot->last_snapshot_time);
        else
            bot->first_snapshot_time = now;
        bot->last_snapshot_time = now;
        double delay = tumble_stat(bot->client, TUMBLE_STAT_INPUT_DELAY);
        if (delay > 0) histogram_add(&totals->input_delays, delay);
        double round_trip = tumble_stat(bot->client, TUMBLE_STAT_ROUND_TRIP);
        if (round_trip > 0) histogram_add(&totals->round_trips, round_trip);
    } else if (event->kind == TUMBLE_EVENT_STATE && tumble_state(bot->client) == TUMBLE_JOINING) {
        totals->connected += !bot->admitted;
        bot->admitted = true;
    } else if (event->kind == TUMBLE_EVENT_STATE && tumble_state(bot->client) == TUMBLE_JOINED && !bot->in_world) {
        bot->in_world = true;
        histogram_add(&totals->joins, now - bot->start_time);
        totals->joined++;
        bot->has_joined = true;
    }
}

static void step(Swarm *swarm, Bot *bot) {
    double now = now_of(swarm);
    if (!bot->client && now >= bot->start_time) arrive(swarm, bot, now);
    if (!bot->client) return;
    if (swarm->impaired) {
        if (bot->relay) relay_pump_idle(bot->relay, now);
        if (now < bot->frame_time) return;
        bot->frame_time = fmax(bot->frame_time + FRAME_SECONDS, now);
    }
    if (!swarm->idle) bot_play(bot, &swarm->random, now);
    for (TumbleEvent event; tumble_poll(bot->client, now, &event);) note_event(&swarm->totals, bot, &event, now);
    if (bot->relay) relay_pump(bot->relay, now);
    /* A relay or a web pipe leads to one server only. */
    TumbleClient *next = swarm->dial || bot->relay ? NULL : tumble_follow(bot->client);
    if (next) tumble_destroy(bot->client), bot->client = next, bot->snapshots = 0, choose_copy(swarm, bot);
    if (tumble_state(bot->client) == TUMBLE_JOINED && bot->snapshots)
        histogram_add(&swarm->totals.staleness,
                      tumble_server_time(bot->client) -
                          (double)tumble_tick(bot->client) / tumble_ticks_per_second(bot->client));
    if (tumble_state(bot->client) == TUMBLE_CLOSED || (bot->admitted && now >= bot->leave_time))
        leave(swarm, bot, now, true);
}

static void print_progress(const Swarm *swarm, double now) {
    uint32_t present = 0;
    array_each(const Bot, bot, &swarm->bots) present += bot->admitted;
    const BotTotals *totals = &swarm->totals;
    fprintf(stderr, "%4.0f s: %u of %u in, %u refused, %u dropped, 99%% of snapshots within %u ms  %c", now, present,
            swarm->bots.count, totals->refused, totals->dropped, histogram_percentile(&totals->gaps, 0.99),
            isatty(STDERR_FILENO) ? '\r' : '\n');
}

/* False if the user asked to stop, which is blocked so that it can be waited for here. */
static bool sleep_for(double seconds, const sigset_t *stops) {
    return sigtimedwait(stops, NULL, &(struct timespec){.tv_nsec = (long)(fmax(0, seconds) * 1e9)}) < 0;
}

static void run(Swarm *swarm) {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    swarm->start_ns = clock_now_ns();
    double frame = swarm->impaired ? IMPAIRED_FRAME_SECONDS : FRAME_SECONDS, next_progress = 1;
    for (bool going = true; going;) {
        double began = now_of(swarm);
        array_each(Bot, bot, &swarm->bots) step(swarm, bot);
        if (began >= next_progress) {
            print_progress(swarm, began);
            history_note(&swarm->history, &swarm->totals, swarm->bots.items, swarm->bots.count, began);
            next_progress = floor(began) + 1;
        }
        bool any_left = swarm->totals.refused + swarm->totals.dropped < swarm->bots.count;
        going = began < swarm->seconds && any_left && sleep_for(began + frame - now_of(swarm), &stops);
    }
    if (isatty(STDERR_FILENO)) fputc('\n', stderr);
    array_each(Bot, bot, &swarm->bots) {
        swarm->totals.unfinished += bot->admitted && !bot->has_joined;
        if (bot->client) leave(swarm, bot, now_of(swarm), false);
    }
}

static bool meets(const char *flag, double figure, bool met) {
    if (!met) fprintf(stderr, "tumble bots: %s was not met: the figure is %.4g\n", flag, figure);
    return met;
}

static bool passed(const BotTotals *totals, const Thresholds *limits) {
    double rate = totals_snapshot_rate(totals), gap = histogram_percentile(&totals->gaps, 0.99);
    double delay = histogram_percentile(&totals->input_delays, 0.99);
    double corrections = totals->seconds > 0 ? 60 * totals->corrections / totals->seconds : 0;
    bool good = meets("--min-snapshot-rate", rate, rate >= limits->least_rate);
    good &= meets("--max-snapshot-gap", gap, gap <= limits->longest_gap);
    good &= meets("--max-input-delay", delay, delay <= limits->longest_input_delay);
    good &= meets("--max-corrections", corrections, corrections <= limits->most_corrections);
    if (totals->failed_checks > 0)
        fprintf(stderr, "tumble bots: %.0f checksums of the bots' copies differed from the server's\n",
                totals->failed_checks);
    if (!totals->joined)
        fputs("tumble bots: no bot finished joining\n", stderr);
    else if (totals->unfinished)
        fprintf(stderr, "tumble bots: %u of the bots never finished joining\n", totals->unfinished);
    return good && totals->joined && !totals->unfinished && totals->failed_checks == 0 && !totals->refused &&
           !totals->dropped;
}

static int refuse_report(const char *path) {
    fprintf(stderr, "tumble bots: cannot write %s (--report): %s\n", path, strerror(errno));
    return EXIT_REFUSED;
}

static bool read_target(Swarm *swarm, const char *target, Error *err) {
    const char *rest = strstr(target, "://");
    swarm->dial = strncmp(target, "ws://", 5) == 0    ? DIAL_WEBSOCKET
                  : strncmp(target, "rtc://", 6) == 0 ? DIAL_WEBRTC
                                                      : DIAL_ENET;
    if (rest && !swarm->dial && strncmp(target, "udp://", 6) != 0)
        return fail(err, "%s: expected HOST:PORT, ws://HOST:PORT or rtc://HOST:PORT; bots speak no TLS", target);
    char address[300];
    rest = rest ? rest + 3 : target;
    snprintf(address, sizeof address, "%.*s", (int)strcspn(rest, "/"), rest);
    return net_address_parse(address, &swarm->server, err) && credentials_load(&swarm->credentials, address, err);
}

int command_bots(int count, char **words) {
    const char *address = NULL, *report_path = NULL;
    int64_t bot_count = 10, seed = 0;
    double loss = 0, latency = 0, jitter = 0, ramp = -1;
    Thresholds limits = {0, INFINITY, INFINITY, INFINITY};
    bool json = false;
    Swarm swarm = {.seconds = 10, .copies = 32};
    const Flag flags[] = {
        {"HOST:PORT", .type = FLAG_TEXT, .value = &address, .required = true,
         .help = "the game's address; or its web address, after ws:// or rtc://"},
        {"--count", "N", FLAG_INTEGER, &bot_count, 1, 10000, .help = "bots (10)"},
        {"--seconds", "S", FLAG_NUMBER, &swarm.seconds, 0, 1e9, .help = "how long to run (10); Ctrl-C ends it early"},
        CREDENTIALS_KEY_FLAGS(&swarm.credentials),
        {"--ramp", "S", FLAG_NUMBER, &ramp, 0, 1e9, .help = "spread the joins over this long (500 join a second)"},
        {"--churn", "S", FLAG_NUMBER, &swarm.stay, 0.1, 1e9, .help = "each leaves after about this long, and returns"},
        {"--predict", .type = FLAG_SWITCH, .value = &swarm.predict,
         .help = "predict their characters, and count corrections"},
        {"--copies", "N", FLAG_INTEGER, &swarm.copies, 0, 10000,
         .help = "bots that keep and check a copy of the world (32)"},
        {"--idle", .type = FLAG_SWITCH, .value = &swarm.idle, .help = "do not walk, jump or press \"fire\""},
        {"--loss", "PERCENT", FLAG_NUMBER, &loss, 0, 100, .help = "of datagrams, each way"},
        {"--latency", "MS", FLAG_NUMBER, &latency, 0, 10000, .help = "delay, each way"},
        {"--jitter", "MS", FLAG_NUMBER, &jitter, 0, 10000, .help = "up to this much more delay, each way"},
        {"--seed", "S", FLAG_INTEGER, &seed, 0, 9e15, .help = "of the losses, delays and churn (0)"},
        {"--min-snapshot-rate", "HZ", FLAG_NUMBER, &limits.least_rate, 0, 1000, .help = "exit 1 if the mean is lower"},
        {"--max-snapshot-gap", "MS", FLAG_NUMBER, &limits.longest_gap, 0, 1e9,
         .help = "exit 1 if the 99th percentile is higher"},
        {"--max-input-delay", "MS", FLAG_NUMBER, &limits.longest_input_delay, 0, 1e9, .help = "the same"},
        {"--max-corrections", "N", FLAG_NUMBER, &limits.most_corrections, 0, 1e9,
         .help = "exit 1 if a bot has more in a minute, on average"},
        {"--report", "FILE.html", FLAG_TEXT, &report_path, .help = "also write a page with plots over time"},
        {"--json", .type = FLAG_SWITCH, .value = &json, .help = "end with one line of JSON instead of the table"},
    };
    CommandLine line = {"tumble bots", "Joins with many players at once, and reports what they got.", flags,
                        COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    Error err;
    if (!read_target(&swarm, address, &err)) {
        fprintf(stderr, "tumble bots: %s\n", err.text);
        return EXIT_REFUSED;
    }
    if (ramp > swarm.seconds) {
        fprintf(stderr, "tumble bots: --ramp is longer than --seconds, so some bots would never start\n");
        return EXIT_REFUSED;
    }
    FILE *report = report_path ? fopen(report_path, "w") : NULL;
    if (report_path && !report) return refuse_report(report_path);
    swarm.faults = (LinkFaults){loss / 100, .latency = latency / 1000, .jitter = jitter / 1000};
    swarm.impaired = loss + latency + jitter > 0;
    swarm.random.state = (uint64_t)seed;
    if (ramp < 0) ramp = fmin((double)bot_count / JOINS_PER_SECOND, swarm.seconds);
    for (int64_t i = 0; i < bot_count; i++)
        array_push(&swarm.bots, (Bot){.start_time = ramp * (double)i / (double)bot_count});
    allow_many_open_files();
    if (bot_count >= LARGE_SWARM) setpriority(PRIO_PROCESS, 0, NICENESS);
    run(&swarm);
    if (json) {
        totals_print_json(&swarm.totals);
        totals_print_reasons(&swarm.totals, stderr);
    } else {
        totals_print_table(&swarm.totals, stdout);
    }
    status = passed(&swarm.totals, &limits) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (report) history_write_page(&swarm.history, &swarm.totals, address, status == EXIT_SUCCESS, report);
    if (report && fclose(report) != 0) status = refuse_report(report_path);
    array_free(&swarm.history.points);
    totals_free(&swarm.totals);
    array_free(&swarm.bots);
    return status;
}
