#include "net/web/hub.h"

#include "base/ids.h"
#include "net/bytes.h"
#include "net/web/channel.h"

#include <sodium.h>
#include <string.h>

enum {
    MAX_GREETING = 256, /* pipes that have yet to say whose they are; one more closes the oldest */
    CLOSING_PLACES = 1024,
};

typedef enum HubState { HUB_VACANT, HUB_OPEN, HUB_AWAY, HUB_ENDED } HubState;

typedef struct HubPeer {
    HubState state;
    bool closed; /* by the caller, who wants no more events of it */
    Channel channel;
    uint8_t key[CHANNEL_KEY_BYTES];
    NetAddress address;
    bool has_claims;
    Claims claims;
} HubPeer;

typedef struct Greeting {
    Pipe *pipe;
    uint64_t deadline_ms;
} Greeting;

/* So that one who missed their goodbye learns the reason when they return. */
typedef struct Closing {
    uint8_t key[CHANNEL_KEY_BYTES];
    uint32_t reason;
} Closing;

typedef struct Hub {
    PipeOwner owner;
    HubDef def;
    Array(Carrier *) carriers;
    Array(HubPeer) peers;
    IdPool ids;
    Array(Greeting) greetings; /* the oldest first */
    Closing closings[CLOSING_PLACES];
    uint32_t next_closing;
    EventQueue events;
    uint64_t now_ms, clock_ms;
    bool polled;
} Hub;

static void announce(Hub *hub, const HubPeer *peer, NetEventKind kind) {
    event_queue_push(&hub->events, (NetEvent){kind, (uint32_t)(peer - hub->peers.items)});
}

static void drop_pipe(HubPeer *peer) {
    if (peer->channel.pipe) peer->channel.pipe->methods->close(peer->channel.pipe);
    peer->channel.pipe = NULL;
}

/* Its number is given up once the events that name it have been taken. */
static void end(Hub *hub, HubPeer *peer) {
    drop_pipe(peer);
    admission_leave(hub->def.admission, peer->address);
    peer->state = HUB_ENDED;
}

static bool is_live(const HubPeer *peer) { return peer->state == HUB_OPEN || peer->state == HUB_AWAY; }

static void set_away(Hub *hub, HubPeer *peer) {
    if (peer->state == HUB_OPEN) announce(hub, peer, NET_AWAY);
    peer->state = HUB_AWAY;
}

/* ---- New pipes ---- */

static void forget_greeting(Hub *hub, const Pipe *pipe) {
    uint32_t kept = 0;
    array_each(const Greeting, greeting, &hub->greetings)
        if (greeting->pipe != pipe) hub->greetings.items[kept++] = *greeting;
    hub->greetings.count = kept;
}

static void drop_oldest_greeting(Hub *hub, NetDrop why) {
    Pipe *pipe = hub->greetings.items[0].pipe;
    forget_greeting(hub, pipe);
    hub->owner.transport.traffic.drops[why]++;
    pipe->methods->close(pipe);
}

static void take_pipe(PipeOwner *owner, Pipe *pipe) {
    Hub *hub = (Hub *)owner;
    if (hub->greetings.count == MAX_GREETING) drop_oldest_greeting(hub, NET_DROP_NO_ROOM);
    pipe->peer = NO_INDEX;
    array_push(&hub->greetings, (Greeting){pipe, hub->now_ms + hub->def.limits.handshake_ms});
}

static void refuse(Hub *hub, Pipe *pipe, NetDrop why, uint32_t reason) {
    hub->owner.transport.traffic.drops[why]++;
    if (why == NET_DROP_NO_ROOM) reason = hub->def.full_reason;
    if (why == NET_DROP_ADDRESS_LIMIT) reason = hub->def.address_reason;
    channel_send_close(pipe, reason, why <= NET_DROP_GONE ? why : NET_KEPT);
    pipe->methods->close(pipe);
}

static void accept_pipe(Hub *hub, HubPeer *peer, Pipe *pipe, uint32_t their_count, NetEventKind kind) {
    uint8_t count[4];
    put_little(count, peer->channel.received, sizeof count);
    channel_send_record(pipe, CHANNEL_ACCEPT, count, sizeof count);
    pipe->peer = (uint32_t)(peer - hub->peers.items);
    peer->address = pipe->address;
    peer->state = HUB_OPEN;
    announce(hub, peer, kind);
    if (channel_attach(&peer->channel, pipe, their_count, hub->now_ms)) return;
    announce(hub, peer, NET_DISCONNECTED);
    end(hub, peer);
}

static NetDrop resume(Hub *hub, HubPeer *peer, Pipe *pipe, uint32_t their_count) {
    bool moved = net_address_network(pipe->address) != net_address_network(peer->address);
    NetDrop drop = moved ? admission_judge(hub->def.admission, NULL, pipe->address) : NET_KEPT;
    if (drop) return drop;
    if (moved)
        admission_leave(hub->def.admission, peer->address), admission_enter(hub->def.admission, NULL, pipe->address);
    drop_pipe(peer);
    accept_pipe(hub, peer, pipe, their_count, NET_BACK);
    return NET_KEPT;
}

static NetDrop open_token(const Hub *hub, ChannelRecord text, OpenTicket *ticket) {
    char whole[TOKEN_TEXT_BYTES] = "";
    Token token;
    memcpy(whole, text.bytes, text.count < sizeof whole ? text.count : 0);
    if (!token_parse(whole, &token, NULL)) return NET_DROP_TOKEN_FORGED;
    NetDrop drop = admission_open(hub->def.admission, token.ticket, token.ticket_bytes, ticket);
    return drop                                                              ? drop
           : sodium_memcmp(ticket->secret, token.secret, TOKEN_SECRET_BYTES) ? NET_DROP_TOKEN_FORGED
                                                                             : NET_KEPT;
}

static NetDrop admit(Hub *hub, Pipe *pipe, const uint8_t *key, ChannelRecord token) {
    OpenTicket opened = {0}, *ticket = token.count ? &opened : NULL;
    NetDrop drop = admission_check_kind(hub->def.admission, ticket);
    if (!drop && ticket) drop = open_token(hub, token, ticket);
    if (!drop) drop = admission_judge(hub->def.admission, ticket, pipe->address);
    if (drop || net_peer_count(&hub->owner.transport) >= hub->def.max_peers) return drop ? drop : NET_DROP_NO_ROOM;
    admission_enter(hub->def.admission, ticket, pipe->address);
    uint32_t index = ids_take(&hub->ids);
    array_resize(&hub->peers, hub->ids.generations.count);
    HubPeer *peer = &hub->peers.items[index];
    *peer = (HubPeer){.has_claims = ticket, .claims = opened.claims};
    memcpy(peer->key, key, CHANNEL_KEY_BYTES);
    accept_pipe(hub, peer, pipe, 0, NET_CONNECTED);
    return NET_KEPT;
}

static void read_open(Hub *hub, Pipe *pipe, ChannelRecord open) {
    forget_greeting(hub, pipe);
    if (open.kind != CHANNEL_OPEN || open.count < CHANNEL_OPEN_BYTES || open.bytes[0] != CHANNEL_VERSION) {
        refuse(hub, pipe, open.kind == CHANNEL_OPEN ? NET_DROP_VERSION : NET_DROP_MALFORMED, 0);
        return;
    }
    const uint8_t *key = open.bytes + 2;
    HubPeer *known = NULL;
    uint32_t reason = 0;
    array_each(HubPeer, peer, &hub->peers)
        if (is_live(peer) && sodium_memcmp(peer->key, key, CHANNEL_KEY_BYTES) == 0) known = peer;
    for (const Closing *closing = hub->closings; !known && closing < hub->closings + CLOSING_PLACES; closing++)
        if (sodium_memcmp(closing->key, key, CHANNEL_KEY_BYTES) == 0) reason = closing->reason;
    NetDrop drop = known ? resume(hub, known, pipe, (uint32_t)get_little(key + CHANNEL_KEY_BYTES, 4))
                   : open.bytes[1] || reason
                       ? NET_DROP_GONE
                       : admit(hub, pipe, key,
                               (ChannelRecord){0, open.bytes + CHANNEL_OPEN_BYTES, open.count - CHANNEL_OPEN_BYTES});
    if (drop) refuse(hub, pipe, drop, reason);
}

/* ---- Pipes that have a peer ---- */

static void read_records(Hub *hub, HubPeer *peer, const uint8_t *bytes, size_t count) {
    if (peer->state == HUB_AWAY) announce(hub, peer, NET_BACK);
    peer->state = HUB_OPEN;
    bool goes_on = true;
    for (ChannelRecord record; goes_on && channel_next_record(&bytes, &count, &record);) {
        if (record.count > hub->def.limits.max_message_bytes) {
            announce(hub, peer, NET_OVERSIZED);
            return;
        }
        bool sound = channel_receive(&peer->channel, record, peer->channel.pipe->peer, hub->now_ms, &hub->events);
        hub->owner.transport.traffic.drops[NET_DROP_MALFORMED] += !sound;
        goes_on = sound && record.kind != CHANNEL_CLOSE;
    }
    if (goes_on && !count) return;
    announce(hub, peer, NET_DISCONNECTED);
    end(hub, peer);
}

static void take_frame(PipeOwner *owner, Pipe *pipe, const uint8_t *bytes, size_t count) {
    Hub *hub = (Hub *)owner;
    owner->transport.traffic.bytes_received += count;
    owner->transport.traffic.datagrams_received++;
    ChannelRecord first;
    if (pipe->peer != NO_INDEX)
        read_records(hub, &hub->peers.items[pipe->peer], bytes, count);
    else
        read_open(hub, pipe, channel_next_record(&bytes, &count, &first) ? first : (ChannelRecord){0});
}

static void lose_pipe(PipeOwner *owner, Pipe *pipe, NetDrop why) {
    Hub *hub = (Hub *)owner;
    if (why) owner->transport.traffic.drops[why]++;
    if (pipe->peer == NO_INDEX) {
        forget_greeting(hub, pipe);
        return;
    }
    HubPeer *peer = &hub->peers.items[pipe->peer];
    peer->channel.pipe = NULL;
    set_away(hub, peer);
    if (why == NET_DROP_OVERSIZED) announce(hub, peer, NET_OVERSIZED);
}

/* ---- The transport ---- */

static void begin_poll(Hub *hub) {
    uint64_t clock_ms = hub->def.clock_ns() / 1000000;
    hub->now_ms += net_steady_step(clock_ms - hub->clock_ms);
    hub->clock_ms = clock_ms;
    array_each(HubPeer, peer, &hub->peers) {
        if (peer->state != HUB_ENDED) continue;
        channel_free(&peer->channel);
        peer->state = HUB_VACANT;
        ids_release(&hub->ids, (uint32_t)(peer - hub->peers.items));
    }
    array_each(Carrier *, carrier, &hub->carriers) (*carrier)->poll(*carrier, hub->now_ms);
    while (hub->greetings.count && hub->greetings.items[0].deadline_ms <= hub->now_ms)
        drop_oldest_greeting(hub, NET_DROP_HANDSHAKE_TIMEOUT);
    array_each(HubPeer, peer, &hub->peers) {
        uint64_t silence = is_live(peer) ? hub->now_ms - peer->channel.heard_ms : 0;
        if (silence > hub->def.limits.timeout_ms) set_away(hub, peer);
        if (silence <= (uint64_t)hub->def.limits.timeout_ms + hub->def.limits.grace_ms) continue;
        announce(hub, peer, NET_DISCONNECTED);
        end(hub, peer);
    }
}

static bool poll_events(Transport *transport, NetEvent *event) {
    Hub *hub = (Hub *)transport;
    if (!hub->polled) begin_poll(hub);
    while ((hub->polled = event_queue_pop(&hub->events, event)))
        if (!hub->peers.items[event->peer].closed) return true;
    return false;
}

static bool send_message(Transport *transport, uint32_t index, bool reliable, const uint8_t *bytes, size_t count) {
    HubPeer *peer = &((Hub *)transport)->peers.items[index];
    return (reliable ? is_live(peer) : peer->state == HUB_OPEN) && channel_send(&peer->channel, reliable, bytes, count);
}

static void flush_peer(Hub *hub, HubPeer *peer) {
    size_t bytes = channel_flush(&peer->channel, hub->now_ms);
    hub->owner.transport.traffic.bytes_sent += bytes;
    hub->owner.transport.traffic.datagrams_sent += bytes > 0;
}

static void flush_carriers(Hub *hub) {
    for (uint32_t i = hub->carriers.count; i--;) hub->carriers.items[i]->flush(hub->carriers.items[i]);
}

static void flush(Transport *transport) {
    Hub *hub = (Hub *)transport;
    array_each(HubPeer, peer, &hub->peers) flush_peer(hub, peer);
    flush_carriers(hub);
}

static void close_peer(Transport *transport, uint32_t index, uint32_t reason) {
    Hub *hub = (Hub *)transport;
    HubPeer *peer = &hub->peers.items[index];
    peer->closed = true;
    if (!is_live(peer)) return;
    Closing *closing = &hub->closings[hub->next_closing++ % CLOSING_PLACES];
    memcpy(closing->key, peer->key, CHANNEL_KEY_BYTES);
    closing->reason = reason;
    flush_peer(hub, peer);
    if (peer->channel.pipe) channel_send_close(peer->channel.pipe, reason, NET_KEPT);
    end(hub, peer);
}

static NetPeer describe_peer(const Transport *transport, uint32_t index) {
    const Hub *hub = (const Hub *)transport;
    const HubPeer *peer = &hub->peers.items[index];
    return (NetPeer){peer->address, peer->has_claims ? &peer->claims : NULL, CHANNEL_MAX_PAYLOAD,
                     peer->channel.round_trip_ms, hub->now_ms - peer->channel.heard_ms};
}

static uint32_t count_peers(const Transport *transport) {
    uint32_t count = 0;
    array_each(const HubPeer, peer, &((const Hub *)transport)->peers) count += peer->state != HUB_VACANT;
    return count;
}

static void destroy(Transport *transport) {
    Hub *hub = (Hub *)transport;
    while (hub->greetings.count) drop_oldest_greeting(hub, NET_DROP_NO_ROOM);
    for (uint32_t i = 0; i < hub->peers.count; i++) {
        close_peer(transport, i, 0);
        channel_free(&hub->peers.items[i].channel);
    }
    flush_carriers(hub);
    while (hub->carriers.count) {
        Carrier *carrier = array_pop(&hub->carriers);
        carrier->destroy(carrier);
    }
    array_free(&hub->carriers);
    array_free(&hub->peers);
    array_free(&hub->greetings);
    array_free(&hub->events.bytes);
    ids_free(&hub->ids);
    free(hub);
}

PipeOwner *hub_create(const HubDef *def) {
    static const TransportMethods methods = {poll_events,   send_message, flush,  close_peer,
                                             describe_peer, count_peers,  destroy};
    Hub *hub = memory_new(1, sizeof *hub);
    hub->owner = (PipeOwner){{&methods}, take_pipe, take_frame, lose_pipe};
    hub->def = *def;
    if (!def->limits.max_message_bytes) hub->def.limits.max_message_bytes = NET_MAX_MESSAGE_BYTES;
    return &hub->owner;
}

void hub_add_carrier(PipeOwner *owner, Carrier *carrier) { array_push(&((Hub *)owner)->carriers, carrier); }
