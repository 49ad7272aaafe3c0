#include "server/replicate/owned/owned_feed.h"

#include "base/hash.h"

#include <string.h>

/* Of a client's budget. */
#define STATE_SHARE 0.5f
#define DESCRIPTION_SHARE 0.25f

enum {
    MOST_DEBT = 8192, /* lets a car or two be described at once */
    OWN_STATE_BYTES = 250,
};

typedef struct Telling {
    OwnedFeed *feed;
    const World *world;
    const Viewer *viewer;
    Sender sender;
    uint32_t max_payload, sent;
    Bytes message, record;
} Telling;

/* ---- What they are made of ---- */

static void send_message(Telling *telling) {
    if (!telling->message.count) return;
    message_send(telling->sender, true, &telling->message);
    telling->feed->messages++;
    telling->sent += telling->message.count;
    telling->message.count = 0;
}

static Wire begin_record(Telling *telling) {
    telling->record.count = 0;
    return wire_writer(&telling->record);
}

static void add_record(Telling *telling, OwnedRecord kind) {
    enum { HEAD_BYTES = 4 };
    if (telling->message.count + telling->record.count + HEAD_BYTES > telling->max_payload) send_message(telling);
    Wire w = telling->message.count ? wire_writer(&telling->message) : message_begin(&telling->message, MESSAGE_OWNED);
    uint32_t block = wire_open_block(&w, kind);
    bytes_append(w.out, telling->record.items, telling->record.count);
    wire_close_block(&w, block);
    telling->feed->debt += (float)(telling->record.count + HEAD_BYTES);
}

static void write_properties(Wire *w, const World *world, const Viewer *viewer, const Instance *instance) {
    for (const Class *class = instance->class; class; class = class->base) {
        for (const Property *property = class->properties;
             property && property < class->properties + class->property_count; property++) {
            if (!property_is_for_owner(instance, property)) continue;
            Value value = world_get(world, instance, property);
            if (value.type == TYPE_NIL || (value.type == TYPE_REFERENCE && !viewer_may_see(viewer, value.reference)) ||
                (!property->is_set && value_equal(value, property_default(property, world->def.metric))))
                continue;
            uint32_t block = wire_open_block(w, value.type);
            wire_text(w, &(const char *){property->name}, 0);
            value_write(w, value);
            wire_close_block(w, block);
        }
    }
}

/* Unless they are as `hash` says, which is 0 for none. */
static void tell_properties(Telling *telling, uint32_t serial, uint32_t number, const Instance *instance,
                            uint32_t *hash) {
    Wire w = begin_record(telling);
    wire_put(&w, serial);
    wire_put(&w, number);
    uint32_t head = w.out->count;
    write_properties(&w, telling->world, telling->viewer, instance);
    uint32_t now = w.out->count > head ? (uint32_t)hash_mix(hash_bytes(HASH_START, w.out->items, w.out->count)) | 1 : 0;
    if (now != *hash) add_record(telling, OWNED_PROPERTIES);
    *hash = now;
}

static void tell_whole(Telling *telling, FedMechanism *mechanism, const Instance *const *members, uint32_t *hashes) {
    mechanism->serial = ++telling->feed->last_serial;
    for (uint32_t i = 0; i < mechanism->member_count; i++) {
        OwnedMember member = holdings_member(telling->world, members[i]);
        Wire w = begin_record(telling);
        wire_put(&w, mechanism->serial);
        wire_owned_member(&w, &member);
        add_record(telling, OWNED_MEMBER);
        hashes[i] = 0;
        tell_properties(telling, mechanism->serial, i, members[i], &hashes[i]);
    }
}

static void tell_changes(Telling *telling, FedMechanism *mechanism, const Instance *const *members, uint32_t *hashes) {
    for (uint32_t left = mechanism->member_count; left && telling->feed->debt < (float)MOST_DEBT / 2; left--) {
        uint32_t i = mechanism->next_member;
        mechanism->next_member = (i + 1) % mechanism->member_count;
        tell_properties(telling, mechanism->serial, i, members[i], &hashes[i]);
    }
}

/* Gives those that are still held their serials and hashes, and ends the others. */
static void carry_over(Telling *telling, Holdings *held, uint32_t *hashes) {
    const uint32_t *old_hashes = telling->feed->property_hashes;
    for (const FedMechanism *old = telling->feed->fed; old < telling->feed->fed + telling->feed->count; old++) {
        uint32_t i = 0, first = 0;
        while (i < held->count &&
               (held->mechanisms[i].shape != old->shape || held->mechanisms[i].member_count != old->member_count))
            first += held->mechanisms[i++].member_count;
        if (i < held->count) {
            held->mechanisms[i] = *old;
            memcpy(hashes + first, old_hashes, old->member_count * sizeof *hashes);
        } else {
            Wire w = begin_record(telling);
            wire_put(&w, old->serial);
            add_record(telling, OWNED_END);
        }
        old_hashes += old->member_count;
    }
}

/* A new one that must wait for its share of the budget is left without a serial. */
static void tell(Telling *telling, Holdings *held) {
    OwnedFeed *feed = telling->feed;
    uint32_t hashes[OWNED_MAX_MEMBERS], first = 0, kept = 0;
    carry_over(telling, held, hashes);
    feed->count = 0;
    for (FedMechanism *each = held->mechanisms; each < held->mechanisms + held->count; first += each++->member_count) {
        if (each->serial)
            tell_changes(telling, each, held->members + first, hashes + first);
        else if (feed->debt < MOST_DEBT)
            tell_whole(telling, each, held->members + first, hashes + first);
        if (!each->serial) continue;
        feed->fed[feed->count++] = *each;
        memcpy(feed->property_hashes + kept, hashes + first, each->member_count * sizeof *hashes);
        kept += each->member_count;
    }
    send_message(telling);
}

static void introduce(Telling *telling, const Player *player) {
    Wire w = begin_record(telling);
    wire_text(&w, &(const char *){player->instance.name}, 0);
    add_record(telling, OWNED_PLAYER);
}

/* ---- How they move ---- */

static void capture(const World *world, const Holdings *held, OwnedState *state) {
    const Instance *const *members = held->members;
    uint32_t bodies = 0, joints = 0;
    for (const FedMechanism *each = held->mechanisms; each < held->mechanisms + held->count;
         members += each++->member_count) {
        if (!each->serial) continue;
        OwnedRun *run = &state->runs[state->run_count++];
        run->serial = each->serial;
        for (uint32_t i = 0; i < each->member_count; i++) {
            uint32_t kind = holdings_member(world, members[i]).kind;
            if (kind == MEMBER_JOINT)
                state->angles[joints + run->joint_count++] = jointed_state(world, members[i]).angle;
            if (kind != MEMBER_ROOT) continue;
            const Part *root = (const Part *)members[i];
            state->bodies[bodies + run->body_count++] =
                (OwnedBody){world_part_pose(world, root), world_part_velocity(world, root)};
            run->jumps = (uint8_t)(run->jumps + root->jumps);
        }
        bodies += run->body_count, joints += run->joint_count;
    }
}

/* Bodies that are unusually far apart or fast take more bytes than were reckoned with. */
static void write_state(Wire *w, OwnedState *state, uint32_t max_payload) {
    for (uint32_t start = w->out->count;; state->run_count--, w->out->count = start) {
        uint32_t block = wire_open_block(w, OWNED_SECTION_STATE);
        wire_owned_state(w, state);
        wire_close_block(w, block);
        if (w->out->count <= max_payload || !state->run_count) return;
    }
}

static void write_riders(Wire *w, OwnedRiders *riders, uint32_t max_payload) {
    for (uint32_t start = w->out->count; riders->count; riders->count--, w->out->count = start) {
        uint32_t block = wire_open_block(w, OWNED_SECTION_RIDERS);
        wire_owned_riders(w, riders);
        wire_close_block(w, block);
        if (w->out->count <= max_payload) return;
    }
}

uint32_t owned_feed_send(OwnedFeed *feed, const World *world, const Player *player, const Viewer *viewer, Sender sender,
                         Wire *w) {
    ViewerLink link = viewer_link(viewer);
    Holdings held;
    holdings_choose(&held, &feed->before, world, player, viewer,
                    min_f(STATE_SHARE * link.snapshot_budget, (float)link.max_payload - OWN_STATE_BYTES));

    Telling telling = {feed, world, viewer, sender, link.max_payload};
    feed->debt = max_f(0, feed->debt - DESCRIPTION_SHARE * link.snapshot_budget);
    if (!feed->messages) introduce(&telling, player);
    tell(&telling, &held);
    array_free(&telling.message);
    array_free(&telling.record);

    OwnedState state = {link.tree_bytes, feed->messages, world->def.metric};
    capture(world, &held, &state);
    write_state(w, &state, link.max_payload);
    write_riders(w, &held.riders, link.max_payload);
    return telling.sent;
}
