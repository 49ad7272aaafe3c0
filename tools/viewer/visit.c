#include "tools/viewer/visit.h"

#include "net/relay.h"
#include "tools/tumble/json_lines.h"
#include "tools/viewer/mirror.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_CAMERA_HITS = 8, MAX_ACTIONS = 16 };

/* Of a page's silence. A hidden one still asks about once a second. */
#define RELEASE_SECONDS 2.0
#define LEAVE_SECONDS 30.0

struct Visit {
    TumbleClient *client;
    Relay *relay;
    Mirror mirror;
    bool plays;
    double heard;
    char actions[MAX_ACTIONS][32]; /* those held */
    uint32_t action_count;
};

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* 0 for what is no number. */
static double within(const cJSON *number, double low, double high) {
    return cJSON_IsNumber(number) ? fmax(low, fmin(high, number->valuedouble)) : 0;
}

static bool read_floats(const cJSON *list, float *floats, int count) {
    for (int i = 0; i < count; i++) floats[i] = (float)within(cJSON_GetArrayItem(list, i), -1e9, 1e9);
    return cJSON_IsArray(list);
}

Visit *visit_create(NetAddress server, const TumbleOptions *options, double now, Error *err) {
    Relay *relay = relay_create(server, (LinkFaults){0}, (uint64_t)(now * 1e6), err);
    if (!relay) return NULL;
    Visit *visit = memory_new(1, sizeof *visit);
    *visit = (Visit){.relay = relay, .plays = options->role == TUMBLE_PLAYER, .heard = now};
    char address[NET_ADDRESS_TEXT_BYTES];
    visit->client = tumble_connect(net_address_format(relay_address(relay), address), options);
    if (visit->plays) tumble_predict(visit->client);
    return visit;
}

void visit_destroy(Visit *visit) {
    if (!visit) return;
    tumble_destroy(visit->client);
    relay_destroy(visit->relay);
    mirror_free(&visit->mirror);
    free(visit);
}

static void poll_client(Visit *visit, double now) {
    relay_pump(visit->relay, now);
    for (TumbleEvent event; tumble_poll(visit->client, now, &event);)
        mirror_notice(&visit->mirror, visit->client, &event);
    relay_pump(visit->relay, now);
}

/* A NULL request lets go of everything. */
static void take_input(Visit *visit, const cJSON *request) {
    TumbleInput input = {sizeof input, .buttons = (uint32_t)within(member(request, "buttons"), 0, 255),
                         .throttle = (float)within(member(request, "throttle"), -1, 1),
                         .steer = (float)within(member(request, "steer"), -1, 1)};
    read_floats(member(request, "move"), input.move, 2);
    read_floats(member(request, "look"), input.look, 3);
    tumble_set_input(visit->client, &input);

    const cJSON *held = member(request, "actions"), *action;
    for (uint32_t i = 0; i < visit->action_count; i++)
        if (!member(held, visit->actions[i])) tumble_set_action(visit->client, visit->actions[i], 0);
    visit->action_count = 0;
    cJSON_ArrayForEach(action, held) {
        if (visit->action_count < MAX_ACTIONS && tumble_set_action(visit->client, action->string, 1))
            snprintf(visit->actions[visit->action_count++], sizeof visit->actions[0], "%s", action->string);
    }
}

bool visit_pump(Visit *visit, double now) {
    if (visit->plays && now - visit->heard > RELEASE_SECONDS) take_input(visit, NULL);
    poll_client(visit, now);
    return now - visit->heard < LEAVE_SECONDS;
}

static void send_remotes(Visit *visit, const cJSON *keys) {
    const cJSON *key;
    cJSON_ArrayForEach(key, keys) {
        array_each(const Told, told, &visit->mirror.told)
            if ((double)mirror_key(told->id) == key->valuedouble) tumble_send(visit->client, told->id, NULL, 0);
    }
}

static double number_of(const TumbleClient *client, TumbleId part, const char *property) {
    TumbleValue value;
    int32_t type = tumble_property(client, part, property, &value);
    return type == TUMBLE_NUMBER ? value.number : type == TUMBLE_BOOL ? (double)value.integer : 0;
}

static bool blocks_the_view(const TumbleClient *client, TumbleId part) {
    return number_of(client, part, "anchored") && number_of(client, part, "canCollide") &&
           !number_of(client, part, "water") && number_of(client, part, "transparency") < 0.5;
}

/* The share of the way from the player's head to the camera that is clear. */
static float clear_share(TumbleClient *client, const cJSON *request) {
    float from[3], way[3], share = 0;
    if (!read_floats(member(request, "head"), from, 3) || !read_floats(member(request, "boom"), way, 3)) return 1;
    float length = sqrtf(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
    for (int hits = 0; hits < MAX_CAMERA_HITS && share < 1 && length > 0; hits++) {
        float origin[3], rest[3];
        for (int i = 0; i < 3; i++) origin[i] = from[i] + share * way[i], rest[i] = (1 - share) * way[i];
        TumbleHit hit = {sizeof hit};
        if (!tumble_raycast(client, origin, rest, &hit)) break;
        share += hit.distance / length;
        if (blocks_the_view(client, hit.instance)) return share;
        share += 0.02f;
    }
    return 1;
}

static void write_status(const TumbleClient *client, FILE *json) {
    static const struct {
        const char *name;
        int32_t stat;
    } stats[] = {
        {"received", TUMBLE_STAT_BYTES_RECEIVED}, {"sent", TUMBLE_STAT_BYTES_SENT},
        {"snapshots", TUMBLE_STAT_SNAPSHOTS},     {"missed", TUMBLE_STAT_PACKETS_MISSED},
        {"packets", TUMBLE_STAT_PACKETS},         {"roundTrip", TUMBLE_STAT_ROUND_TRIP},
        {"buffer", TUMBLE_STAT_BUFFER},           {"progress", TUMBLE_STAT_JOIN_PROGRESS},
        {"corrections", TUMBLE_STAT_CORRECTIONS}, {"silence", TUMBLE_STAT_SILENCE},
    };
    static const char *const states[] = {"connecting", "joining", "joined", "closed"};
    fprintf(json, ",\"state\":\"%s\",\"why\":", states[tumble_state(client)]);
    json_write_string(json, tumble_state(client) == TUMBLE_CLOSED ? tumble_close_text(client) : "");
    fprintf(json, ",\"tick\":%" PRIu64 ",\"workspace\":%" PRIu64 ",\"character\":%" PRIu64 ",\"stats\":{",
            tumble_tick(client), mirror_key(tumble_workspace(client)), mirror_key(tumble_character(client)));
    for (size_t i = 0; i < COUNT_OF(stats); i++)
        fprintf(json, "%s\"%s\":%.15g", i ? "," : "", stats[i].name, tumble_stat(client, stats[i].stat));
    fputc('}', json);
}

static void take_request(Visit *visit, const cJSON *request) {
    const cJSON *link = member(request, "link");
    relay_set_faults(visit->relay, (LinkFaults){.loss = within(member(link, "loss"), 0, 100) / 100,
                                                .latency = within(member(link, "latency"), 0, 2000) / 1000,
                                                .jitter = within(member(link, "jitter"), 0, 2000) / 1000});
    float focus[3];
    if (read_floats(member(request, "focus"), focus, 3)) tumble_set_focus(visit->client, focus[0], focus[1], focus[2]);
    if (!visit->plays) return;
    take_input(visit, request);
    send_remotes(visit, member(request, "send"));
}

void visit_frame(Visit *visit, const cJSON *request, double now, FILE *answer) {
    visit->heard = now;
    take_request(visit, request);
    poll_client(visit, now);
    char *text = NULL, *bytes = NULL;
    size_t text_size = 0, byte_count = 0;
    FILE *json = open_memstream(&text, &text_size), *blob = open_memstream(&bytes, &byte_count);
    if (json && blob) {
        fputc('{', json);
        mirror_write(&visit->mirror, visit->client, now, json, blob);
        write_status(visit->client, json);
        fprintf(json, ",\"time\":%.6f,\"clear\":%.4f}", now, clear_share(visit->client, request));
        /* The blob holds doubles. */
        while ((sizeof(uint32_t) + (size_t)ftell(json)) % sizeof(double)) fputc(' ', json);
    }
    if (json) fclose(json);
    if (blob) fclose(blob);
    fwrite(&(uint32_t){(uint32_t)text_size}, sizeof(uint32_t), 1, answer);
    if (text_size) fwrite(text, 1, text_size, answer);
    if (byte_count) fwrite(bytes, 1, byte_count, answer);
    free(text);
    free(bytes);
}
