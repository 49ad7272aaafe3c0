/* The order of a publication, and how each viewer's budget is divided. */
#include "server/replicate/state.h"

#include "base/prefetch.h"
#include "world/character/character.h"

/* A viewer's frames begin just below their wrap, which every session then shows to work. */
enum { FIRST_FRAME = UINT16_MAX - 20 };

Replicator *replicator_create(const World *world, const ReplicatorDef *def) {
    Replicator *replicator = memory_new(1, sizeof *replicator);
    replicator->world = world;
    replicator->def = *def;
    replicator->steps_per_unit = motion_steps_per_unit(world->def.metric);
    replicator->replication = class_find_property(world->workspace->class, "replication", NULL);
    codes_init(replicator->codes);
    classes_init(replicator);

    replicator->preamble = chunk_create(world->tick);
    Wire w = wire_writer(&replicator->preamble->bytes);
    for (uint32_t set = 0; set < CODE_SETS; set++) {
        uint32_t record = wire_open_block(&w, RECORD_CODES);
        wire_delta_codes(&w, &replicator->codes[set]);
        wire_close_block(&w, record);
    }
    classes_describe(replicator, &w);

    edits_note(replicator, world->workspace->id.index, EDIT_SUBTREE);
    edits_note(replicator, world->storage->id.index, EDIT_SUBTREE);
    edits_collect(replicator, NULL);
    return replicator;
}

void replicator_destroy(Replicator *replicator) {
    if (!replicator) return;
    while (replicator->viewers.count) viewer_destroy(array_last(&replicator->viewers));
    edits_clear(replicator);
    chunk_release(replicator->preamble);
    array_each(WireClass, class, &replicator->classes) {
        array_free(&class->rows);
        array_free(&class->defaults);
    }
    array_each(Frames, frames, &replicator->frames) free(frames->history);
    for (size_t i = 0; i < COUNT_OF(replicator->changed); i++) array_free(&replicator->changed[i]);
    for (size_t i = 0; i < COUNT_OF(replicator->taken); i++) array_free(&replicator->taken[i]);
    Bitset *sets[] = {&replicator->shown, &replicator->global, &replicator->guarded, &replicator->welded};
    for (size_t i = 0; i < COUNT_OF(sets); i++) array_free(sets[i]);
    grid_free(&replicator->grid);
    array_free(&replicator->reviews);
    array_free(&replicator->turnover);
    array_free(&replicator->classes);
    array_free(&replicator->entries);
    array_free(&replicator->edits);
    array_free(&replicator->spans);
    array_free(&replicator->bodies);
    array_free(&replicator->frames);
    array_free(&replicator->looks);
    array_free(&replicator->vacant);
    array_free(&replicator->lively);
    array_free(&replicator->coded);
    array_free(&replicator->guesses);
    array_free(&replicator->due);
    array_free(&replicator->posts);
    array_free(&replicator->remote_values);
    array_free(&replicator->viewers);
    array_free(&replicator->candidates);
    array_free(&replicator->order);
    array_free(&replicator->queue);
    array_free(&replicator->ranked);
    array_free(&replicator->message);
    free(replicator);
}

WorldObserver replicator_observer(Replicator *replicator) { return (WorldObserver){edits_observe, replicator}; }
ReplicatorTotals replicator_totals(const Replicator *replicator) { return replicator->totals; }

static uint32_t emptiest_phase(const Replicator *replicator) {
    uint32_t counts[PROTOCOL_MAX_SNAPSHOT_TICKS] = {0}, emptiest = 0;
    array_each(Viewer *, viewer, &replicator->viewers) counts[(*viewer)->phase]++;
    for (uint32_t phase = 1; phase < replicator->def.snapshot_ticks; phase++)
        if (counts[phase] < counts[emptiest]) emptiest = phase;
    return emptiest;
}

Viewer *viewer_create(Replicator *replicator, Sender sender, uint32_t max_payload) {
    uint64_t tick = replicator->world->tick;
    Viewer *viewer = memory_new(1, sizeof *viewer);
    *viewer = (Viewer){
        .replicator = replicator,
        .sender = sender,
        .max_payload = max_payload < MAX_PACKET_BYTES ? max_payload : MAX_PACKET_BYTES,
        .phase = emptiest_phase(replicator),
        .epoch = tick,
        .joining = true,
        .congestion = {1, .interval_least = UINT32_MAX, .window_least = {UINT32_MAX, UINT32_MAX}},
        .frame = FIRST_FRAME,
        .head_bits = 4,
        .record_bits = 8,
        .next_sequence = 1,
    };
    join_start_over(viewer);
    array_reserve(&viewer->packet_slots, 1);
    array_push(&replicator->viewers, viewer);
    Wire w = message_begin(&replicator->message, MESSAGE_WELCOME);
    wire_welcome(&w, &(Welcome){PROTOCOL_VERSION, tick, TICKS_PER_SECOND, replicator->def.snapshot_ticks,
                                replicator->steps_per_unit});
    message_send(sender, true, w.out);
    backlog_push(viewer, replicator->preamble);
    return viewer;
}

void viewer_destroy(Viewer *viewer) {
    if (!viewer) return;
    Replicator *replicator = viewer->replicator;
    for (uint32_t i = 0; i < replicator->viewers.count; i++)
        if (replicator->viewers.items[i] == viewer) array_swap_remove(&replicator->viewers, i);
    backlog_free(&viewer->backlog);
    join_free(&viewer->join);
    meshes_free(&viewer->meshes);
    seen_free(viewer);
    array_free(&viewer->packets);
    array_free(&viewer->packet_slots);
    free(viewer);
}

void replicator_expect_reports(const Replicator *replicator) {
    array_each(Viewer *, viewer, &replicator->viewers) preload_bytes(*viewer, sizeof(Viewer));
    array_each(Viewer *, viewer, &replicator->viewers) preload_array(&(*viewer)->packets);
}

bool viewer_receive(Viewer *viewer, uint32_t section, Wire *body) {
    if (section == SECTION_ACK) {
        Ack ack = {0};
        wire_ack(body, &ack);
        return !body->failed && acks_receive(viewer, &ack);
    }
    viewer->wants_checks |= section == SECTION_CHECK;
    if (section == SECTION_MESH) meshes_ask(viewer, body);
    if (section == SECTION_FOCUS) {
        Vec3 focus = VEC3_ZERO;
        wire_vec3(body, &focus);
        viewer_set_focus(viewer, focus);
    }
    return !body->failed;
}

void viewer_set_focus(Viewer *viewer, Vec3 focus) {
    viewer->focus = vec3_max(vec3_splat(-PART_MAX_COORDINATE), vec3_min(focus, vec3_splat(PART_MAX_COORDINATE)));
    viewer->has_focus = viewer->claims_focus = true;
}

void viewer_set_player(Viewer *viewer, InstanceId player, InstanceId character) {
    if (!instance_id_equal(viewer->player, player)) join_start_over(viewer);
    viewer->player = player;
    viewer->character = character;
    viewer->awaiting = false;
}

/* A client may claim any focus, so streaming goes by its character while it has one. */
static void find_center(Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    bool streaming = replicator->radius > 0 && (viewer->player.generation || viewer->awaiting);
    if (streaming != viewer->join.streaming) join_start_over(viewer);
    viewer->join.streaming = streaming;
    if (viewer->awaiting) return;
    const Instance *character = world_instance(replicator->world, viewer->character);
    viewer->center = world_flatten(replicator->world,
                                   character ? bodies_pose(replicator->world, character).position : viewer->focus);
    if (character && !viewer->claims_focus) viewer->focus = viewer->center, viewer->has_focus = true;
}

void viewer_set_preface(Viewer *viewer, Preface preface) { viewer->preface = preface; }
ViewerLink viewer_link(const Viewer *viewer) {
    const ReplicatorDef *def = &viewer->replicator->def;
    return (ViewerLink){viewer->backlog.sent_bytes, viewer->max_payload,
                        (float)def->budget * (float)def->snapshot_ticks * TICK_SECONDS};
}

bool viewer_is_too_slow(const Viewer *viewer) { return viewer->too_slow; }

static void send_state(Viewer *viewer) {
    uint32_t preface = viewer->preface.send ? viewer->preface.send(viewer->preface.context) : 0;
    viewer->preface_bytes = lesser(preface, viewer->preface_bytes + LEAST_SNAPSHOT_BYTES);
    viewer->credit -= (float)preface;
    viewer->credit -= (float)snapshot_send(viewer, (uint32_t)max_f(0, viewer->credit));
    /* A long preface is not paid off for ever. */
    viewer->credit = max_f(viewer->credit, -MAX_PACKET_BYTES);
}

/* The tree may take half of the budget, and beyond that what the burst rate adds. Motion has the rest. */
static void serve(Viewer *viewer, uint32_t joining_count) {
    const ReplicatorDef *def = &viewer->replicator->def;
    float seconds = viewer->congestion.share * (float)def->snapshot_ticks * TICK_SECONDS;
    float budget = (float)def->budget * seconds, extra = max_f(0, (float)def->burst * seconds - budget);
    float worthwhile = (float)(viewer->preface_bytes + LEAST_SNAPSHOT_BYTES);
    viewer->credit = min_f(viewer->credit + budget, max_f(1.25f * budget, worthwhile + budget));
    uint32_t tree_allowance = (uint32_t)(budget / 2 + extra);
    uint64_t waiting = backlog_waiting_bytes(viewer, tree_allowance);
    if (waiting < tree_allowance && join_has_work(viewer))
        join_advance(viewer, tree_allowance - (uint32_t)waiting, joining_count);
    meshes_send(viewer, tree_allowance);
    acks_settle(viewer);
    checks_send(viewer);
    viewer->credit -= min_f((float)backlog_send(viewer, tree_allowance), budget / 2);
    /* A small budget is saved up, or headers would take all of it and nothing would ever move. */
    if (viewer->credit < worthwhile && budget < 2 * worthwhile)
        seen_begin_frame(viewer);
    else
        send_state(viewer);
}

static void expect(const Viewer *viewer) {
    seen_expect(viewer);
    prefetch_array(&viewer->packets);
    prefetch_array(&viewer->packet_slots);
    prefetch(viewer->sender.context);
    prefetch(world_at(viewer->replicator->world, viewer->player.index));
    prefetch_bytes(world_at(viewer->replicator->world, viewer->character.index), sizeof(Character));
}

/* A crowd's viewers do not stay in the cache from one snapshot to the next, so each is sent for early. */
static void serve_phase(Replicator *replicator, uint32_t phase) {
    uint32_t joining_count = 0;
    replicator->due.count = 0;
    array_each(Viewer *, viewer, &replicator->viewers) {
        if ((*viewer)->phase != phase) continue;
        joining_count += (*viewer)->join.queue.count || !viewer_is_up_to_date(*viewer);
        if (!(*viewer)->too_slow) array_push(&replicator->due, *viewer);
    }
    for (uint32_t i = 0; i < replicator->due.count; i++) {
        if (i + 2 < replicator->due.count) prefetch_bytes(replicator->due.items[i + 2], sizeof(Viewer));
        replicator->next_due = i + 1 < replicator->due.count ? replicator->due.items[i + 1] : NULL;
        if (replicator->next_due) expect(replicator->next_due);
        serve(replicator->due.items[i], joining_count ? joining_count : 1);
    }
}

static void serve_without_limits(Viewer *viewer, uint32_t phase) {
    while (join_has_work(viewer)) join_advance(viewer, UINT32_MAX, 1);
    backlog_send(viewer, UINT32_MAX);
    if (viewer->phase != phase) return;
    acks_settle(viewer);
    snapshot_send(viewer, UINT32_MAX);
}

static void publish_edits(Replicator *replicator) {
    Chunk *edits = chunk_create(replicator->world->tick);
    Wire w = wire_writer(&edits->bytes);
    bodies_note_moves(replicator);
    edits_collect(replicator, replicator->viewers.count ? &w : NULL);
    bodies_capture(replicator);
    array_each(Viewer *, viewer, &replicator->viewers) find_center(*viewer);
    known_follow(replicator, edits);
    chunk_release(edits);
}

void replicator_publish(Replicator *replicator) {
    uint32_t early = remotes_count_early(replicator);
    remotes_send_early(replicator, early);
    publish_edits(replicator);
    remotes_send_rest(replicator, early);
    uint32_t phase = (uint32_t)(replicator->world->tick % replicator->def.snapshot_ticks);
    if (replicator->def.unlimited) {
        array_each(Viewer *, viewer, &replicator->viewers) serve_without_limits(*viewer, phase);
    } else {
        serve_phase(replicator, phase);
    }
    replicator->changed[phase].count = replicator->taken[phase].count = 0;
}
