/* A test's players. They pass the server's own gate, and its own replicator decides what they are sent. */
#include "server/testing/test.h"

enum { MAX_PAYLOAD_BYTES = 1200 };

void messages_add(Test *test, Messages *messages, const RemoteMessage *message) {
    size_t bytes = remote_message_bytes(message);
    RemoteMessage *copy = memory_new(1, sizeof *copy + bytes);
    *copy = remote_message_copy_to(message, copy + 1);
    array_push(messages, copy);
    test->held_bytes += sizeof *copy + bytes;
}

void message_free(Test *test, RemoteMessage *message) {
    test->held_bytes -= sizeof *message + remote_message_bytes(message);
    free(message);
}

static void clear(Test *test, Messages *messages) {
    array_each(RemoteMessage *, message, messages) message_free(test, *message);
    array_free(messages);
}

static void receive(Test *test) {
    gate_receive(&test->offline.gate, (double)sim_world(test->offline.sim)->tick / TICKS_PER_SECOND);
}

/* As an operator would. The store is in memory, so it has the lease as soon as it has been asked. */
static void store_data(Test *test, const TestClient *client) {
    Gate *gate = &test->offline.gate;
    Arena memory = {0};
    DataWrite write = {gate_ask(gate, (DataRequest){DATA_SEIZE, .user_id = client->applicant.user_id})};
    receive(test);
    gate_forget(gate, write.lease);
    if (data_parse(client->data, &memory, &write.value, NULL))
        store_submit(gate->store, &(DataRequest){DATA_SAVE, .write_count = 1, .writes = &write});
    store_submit(gate->store, &(DataRequest){DATA_RELEASE, .lease = write.lease});
    arena_free(&memory);
}

static bool discard(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)context, (void)reliable, (void)bytes, (void)count;
    return true;
}

static void enter(Test *test, TestClient *client) {
    Sim *sim = test->offline.sim;
    gate_join(&test->offline.gate, client->entrant, client->session);
    if (client->has_position) sim_input_place_join(&test->offline.input, client->position);
    if (!test->replicator) {
        test->replicator =
            replicator_create(sim_world(sim), &(ReplicatorDef){PROTOCOL_MAX_SNAPSHOT_TICKS, .unlimited = true});
        sim_observe(sim, replicator_observer(test->replicator));
    }
    client->viewer = viewer_create(test->replicator, (Sender){discard}, MAX_PAYLOAD_BYTES);
    client->stage = CLIENT_IN;
}

static void disconnect(Test *test, TestClient *client, const char *reason) {
    if (client->viewer) sim_input_leave(&test->offline.input, client->session);
    gate_leave(&test->offline.gate, client->entrant);
    viewer_destroy(client->viewer);
    client->entrant = NULL, client->viewer = NULL;
    client->stage = CLIENT_GONE;
    error_set(&client->close_reason, "%s", reason);
}

static void send_input(Test *test, TestClient *client) {
    array_each(RemoteMessage *, message, &client->outbox)
        sim_input_remote(&test->offline.input, client->session, *message);
    clear(test, &client->outbox);
    sim_input_play(&test->offline.input, client->session, &client->input, 0);
}

void clients_before_tick(Test *test) {
    array_each(TestClient *, each, &test->clients) {
        TestClient *client = *each;
        if (client->viewer) send_input(test, client);
        if (client->stage == CLIENT_LEAVING) disconnect(test, client, "left");
        if (client->stage != CLIENT_NEW) continue;
        if (client->data) store_data(test, client);
        client->entrant = gate_apply(&test->offline.gate, &client->applicant);
        client->stage = CLIENT_AT_GATE;
    }
    receive(test);
    for (GateNotice notice; gate_take_notice(&test->offline.gate, &notice);)
        notice.kind == NOTICE_CLEARED ? enter(test, notice.owner) : disconnect(test, notice.owner, notice.why.text);
}

static void deliver(Test *test, TestClient *client, const ScriptsReport *report) {
    for (uint32_t i = 0; i < report->post_count; i++) {
        const RemotePost *post = &report->posts[i];
        bool is_for_it = !post->player.generation || instance_id_equal(post->player, client->player);
        if (!is_for_it || !viewer_may_see(client->viewer, post->message.remote)) continue;
        messages_add(test, &client->inbox, &post->message);
        const RemoteMessage *copy = array_last(&client->inbox);
        viewer_blank_hidden(client->viewer, (RemoteValue *)copy->values, copy->count);
    }
}

void clients_after_tick(Test *test) {
    const Sim *sim = test->offline.sim;
    if (!test->replicator) return;
    array_each(TestClient *, each, &test->clients) {
        const Player *player = players_find(sim_players(sim), sim_world(sim), (*each)->session);
        if (!player || !(*each)->viewer) continue;
        (*each)->player = player->instance.id;
        viewer_set_player((*each)->viewer, player->instance.id, player->character);
    }
    replicator_publish(test->replicator);
    const SimReport *report = sim_report(sim);
    array_each(TestClient *, each, &test->clients)
        if ((*each)->viewer) deliver(test, *each, &report->scripts);
    for (uint32_t i = 0; i < report->kick_count; i++) {
        const Kick *kick = &report->kicks[i];
        Error sent;
        if (kick->token) error_set(&sent, "sent to %s", kick->address[0] ? kick->address : kick->web_address);
        TestClient *client = test->clients.items[kick->session];
        if (client->viewer) disconnect(test, client, kick->token ? sent.text : kick->reason);
    }
}

void clients_free(Test *test) {
    array_each(TestClient *, client, &test->clients) {
        clear(test, &(*client)->inbox);
        clear(test, &(*client)->outbox);
        free((*client)->data);
        free(*client);
    }
    array_free(&test->clients);
    if (test->replicator) sim_unobserve(test->offline.sim, test->replicator);
    replicator_destroy(test->replicator);
}
