/* The order of a publication, and how each viewer's budget is divided. */
#include "server/replicate/motion/snapshot.h"
#include "server/replicate/spatial.h"
#include "server/replicate/tree/known.h"
#include "server/replicate/viewer.h"

#include "base/prefetch.h"
#include "world/character/character.h"

/* A viewer's frames begin just below their wrap, which every session then shows to work. */
enum { FIRST_FRAME = UINT16_MAX - 20 };
enum { VIEWERS_PER_JOB = 16 };

Replicator *replicator_create(const World *world, const ReplicatorDef *def) {
    Replicator *replicator = memory_new(1, sizeof *replicator);
    replicator->world = world;
    replicator->def = *def;
    replicator->steps_per_unit = motion_steps_per_unit(world->def.metric);
    replicator->replication = class_find_property(world->workspace->class, "replication", NULL);
    replicator->detail = 1;
    replicator->join_bytes = LEAST_JOIN_BYTES;
    while (replicator->workers.count < jobs_threads(def->jobs)) array_push(&replicator->workers, (Worker){0});
    codebook_init(&replicator->codebook);
    classes_init(replicator);

    replicator->preamble = chunk_create(world->tick);
    Wire w = wire_writer(&replicator->preamble->bytes);
    for (uint32_t set = 0; set < CODE_SETS; set++) {
        uint32_t record = wire_open_block(&w, RECORD_CODES);
        wire_delta_codes(&w, &replicator->codebook.sets[set]);
        wire_close_block(&w, record);
    }
    classes_describe(replicator, &w);

    entries_note_edit(replicator, world->workspace->id.index, EDIT_SUBTREE);
    entries_note_edit(replicator, world->storage->id.index, EDIT_SUBTREE);
    if (world->players) entries_note_edit(replicator, world->players->id.index, EDIT_SUBTREE);
    edits_collect(replicator, NULL);
    return replicator;
}

void replicator_destroy(Replicator *replicator) {
    if (!replicator) return;
    while (replicator->viewers.count) viewer_destroy(array_last(&replicator->viewers));
    edits_free(replicator);
    references_free(&replicator->hidden);
    chunk_release(replicator->preamble);
    classes_free(replicator);
    interest_free(&replicator->interest);
    bodies_free(&replicator->bodies);
    array_each(Worker, worker, &replicator->workers) {
        traffic_log_free(&worker->traffic);
        deltas_free(&worker->deltas);
        shortlist_free(&worker->shortlist);
        array_free(&worker->hidden);
        array_free(&worker->indices);
        array_free(&worker->message);
    }
    array_free(&replicator->workers);
    array_free(&replicator->posts);
    array_free(&replicator->viewers);
    array_free(&replicator->due);
    array_free(&replicator->indices);
    array_free(&replicator->remote_values);
    array_free(&replicator->message);
    free(replicator);
}

WorldObserver replicator_observer(Replicator *replicator) { return (WorldObserver){edits_observe, replicator}; }
void replicator_set_detail(Replicator *replicator, float detail) { replicator->detail = detail; }
void replicator_measure(Replicator *replicator, const TrafficCosts *costs) { replicator->costs = costs; }

void replicator_set_join_bytes(Replicator *replicator, float bytes) {
    const ReplicatorDef *def = &replicator->def;
    float each = (float)greater(def->burst, def->budget) * (float)def->snapshot_ticks * TICK_SECONDS;
    replicator->join_bytes =
        (uint32_t)clamp_f(min_f(bytes, each * (float)replicator->joining_count), LEAST_JOIN_BYTES, MOST_JOIN_BYTES);
}

uint32_t replicator_join_bytes(const Replicator *replicator) { return replicator->join_bytes; }

ReplicatorTotals replicator_totals(const Replicator *replicator) {
    ReplicatorTotals sum = {0};
    array_each(const Worker, worker, &replicator->workers) {
        sum.tree_bytes += worker->totals.tree_bytes;
        sum.snapshot_bytes += worker->totals.snapshot_bytes;
        sum.motion_records += worker->totals.motion_records;
        sum.motion_bits += worker->totals.motion_bits;
        sum.deferred_writes += worker->totals.deferred_writes;
        sum.late_updates += worker->totals.late_updates;
        sum.packets_acknowledged += worker->totals.packets_acknowledged;
        sum.packets_lost += worker->totals.packets_lost;
    }
    return sum;
}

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
        .worker = replicator->workers.items,
        .sender = sender,
        .max_payload = max_payload < MAX_PACKET_BYTES ? max_payload : MAX_PACKET_BYTES,
        .phase = emptiest_phase(replicator),
        .epoch = tick,
        .joining = true,
        .congestion = {1, .interval_least = UINT32_MAX, .window_least = {UINT32_MAX, UINT32_MAX}},
        .seen.frame = FIRST_FRAME,
        .priority = {.head_bits = 4, .record_bits = 8},
        .sent.next_sequence = 1,
    };
    join_start_over(viewer);
    array_reserve(&viewer->sent.slots, 1);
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
    deferred_free(&viewer->deferred);
    meshes_free(&viewer->meshes);
    seen_free(&viewer->seen);
    array_free(&viewer->priority.low_weight);
    acks_free(&viewer->sent);
    free(viewer);
}

/* Little of a crowd is left in the cache after a tick, and fetching it at once is far cheaper than piece by piece. */
static void prefetch_viewers(Replicator *replicator) {
    replicator->viewers_cached = true;
    array_each(Viewer *, viewer, &replicator->viewers) preload_bytes(*viewer, sizeof(Viewer));
    array_each(Viewer *, viewer, &replicator->viewers) preload_array(&(*viewer)->sent.packets);
}

bool viewer_receive(Viewer *viewer, uint32_t section, Wire *body) {
    if (!viewer->replicator->viewers_cached) prefetch_viewers(viewer->replicator);
    if (section == SECTION_ACK) {
        Ack ack = {0};
        wire_ack(body, &ack);
        return !body->failed && acks_receive(viewer, &ack);
    }
    viewer->checks.wanted |= section == SECTION_CHECK;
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
    bool streaming = replicator->interest.radius > 0 && (viewer->player.generation || viewer->awaiting);
    if (streaming != viewer->join.streaming) join_start_over(viewer);
    viewer->join.streaming = streaming;
    if (viewer->awaiting) return;
    const Instance *character = world_instance(replicator->world, viewer->character);
    viewer->center = world_flatten(replicator->world,
                                   character ? spatial_pose(replicator->world, character).position : viewer->focus);
    if (character && !viewer->claims_focus) viewer->focus = viewer->center, viewer->has_focus = true;
}

void viewer_set_preface(Viewer *viewer, Preface preface) { viewer->preface = preface; }
ViewerLink viewer_link(const Viewer *viewer) {
    const ReplicatorDef *def = &viewer->replicator->def;
    return (ViewerLink){viewer->backlog.sent_bytes, viewer->max_payload,
                        (float)def->budget * (float)def->snapshot_ticks * TICK_SECONDS};
}

enum { LAST_WORDS_BYTES = 16 << 10 };
void viewer_flush(Viewer *viewer) { backlog_send(viewer, LAST_WORDS_BYTES); }

bool viewer_is_too_slow(const Viewer *viewer) { return viewer->too_slow; }

static void send_state(Viewer *viewer) {
    uint32_t preface =
        viewer->preface.send ? viewer->preface.send(viewer->preface.context, &viewer->worker->message) : 0;
    viewer->preface_bytes = lesser(preface, viewer->preface_bytes + LEAST_SNAPSHOT_BYTES);
    viewer->credit -= (float)preface;
    /* Only what pays for records is cut, and not what pays for the packet. */
    float whole = max_f(0, viewer->credit), least = min_f(whole, LEAST_SNAPSHOT_BYTES);
    uint32_t snapshot = snapshot_send(viewer, (uint32_t)(whole - (1 - viewer->replicator->detail) * (whole - least)));
    viewer->credit -= (float)snapshot;
    viewer->state_bytes = preface + snapshot;
    /* A long preface is not paid off for ever. */
    viewer->credit = max_f(viewer->credit, -MAX_PACKET_BYTES);
}

/* Deferred values may also take most of what motion left last time. The rest lets motion win its half back. */
#define SHARE_IN_USE 0.9f

/* The tree may take half of the budget, and beyond that what the burst rate adds. Motion has the rest. */
static void serve(Viewer *viewer) {
    const ReplicatorDef *def = &viewer->replicator->def;
    float seconds = viewer->congestion.share * (float)def->snapshot_ticks * TICK_SECONDS;
    float budget = (float)def->budget * seconds, extra = max_f(0, (float)def->burst * seconds - budget);
    float worthwhile = (float)(viewer->preface_bytes + LEAST_SNAPSHOT_BYTES);
    viewer->credit = min_f(viewer->credit + budget, max_f(1.25f * budget, worthwhile + budget));
    float tree_share =
        max_f(budget / 2, viewer->deferred.since.count ? SHARE_IN_USE * budget - (float)viewer->state_bytes : 0);
    uint32_t tree_bytes = (uint32_t)(tree_share + extra);
    uint64_t waiting = backlog_waiting_bytes(viewer, tree_bytes);
    if (waiting < tree_bytes && join_has_work(viewer))
        join_advance(viewer, tree_bytes - (uint32_t)waiting, greater(viewer->replicator->joining_count, 1));
    meshes_send(viewer, tree_bytes);
    float overhead = PACKET_OVERHEAD_BYTES * (1 + tree_share / (float)viewer->max_payload);
    deferred_send(viewer, max_f(tree_share - overhead, tree_share / 2),
                  tree_bytes - lesser(tree_bytes, (uint32_t)backlog_waiting_bytes(viewer, tree_bytes)));
    acks_settle(viewer);
    checks_send(viewer);
    viewer->credit -= min_f((float)backlog_send(viewer, tree_bytes), tree_share);
    /* A small budget is saved up, or headers would take all of it and nothing would ever move. */
    if (viewer->credit < worthwhile && budget < 2 * worthwhile)
        seen_begin_frame(viewer);
    else
        send_state(viewer);
}

static void prefetch_viewer(const Viewer *viewer) {
    prefetch_array(&viewer->seen.pending);
    prefetch_array(&viewer->seen.ignored);
    prefetch_array(&viewer->priority.low_weight);
    prefetch_array(&viewer->seen.latest_since);
    prefetch_array(&viewer->sent.packets);
    prefetch_array(&viewer->sent.slots);
    prefetch(viewer->sender.context);
    prefetch(world_at(viewer->replicator->world, viewer->player.index));
    prefetch_bytes(world_at(viewer->replicator->world, viewer->character.index), sizeof(Character));
}

/* A crowd's viewers do not stay in the cache from one snapshot to the next, so each is prefetched. */
static void serve_some(void *context, uint32_t begin, uint32_t end, uint32_t thread) {
    Viewer *const *due = context;
    Worker *worker = &due[begin]->replicator->workers.items[thread];
    for (uint32_t i = begin; i < end; i++) {
        if (i + 2 < end) prefetch_bytes(due[i + 2], sizeof(Viewer));
        worker->next_due = i + 1 < end ? due[i + 1] : NULL;
        if (worker->next_due) prefetch_viewer(worker->next_due);
        due[i]->worker = worker;
        serve(due[i]);
    }
    worker->next_due = NULL;
}

static void serve_phase(Replicator *replicator, uint32_t phase) {
    replicator->due.count = replicator->joining_count = 0;
    array_each(Viewer *, viewer, &replicator->viewers) {
        if ((*viewer)->phase != phase) continue;
        replicator->joining_count += (*viewer)->join.queue.count || !viewer_is_up_to_date(*viewer);
        if (!(*viewer)->too_slow) array_push(&replicator->due, *viewer);
    }
    if (!replicator->due.count) return;
    /* The first chooses the codes for all. */
    serve_some(replicator->due.items, 0, 1, 0);
    replicator->codebook.is_open = false;
    jobs_run(replicator->def.jobs, serve_some, replicator->due.items + 1, replicator->due.count - 1, VIEWERS_PER_JOB);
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
    deltas_begin_tick(replicator);
    array_each(Viewer *, viewer, &replicator->viewers) find_center(*viewer);
    known_follow(replicator, edits);
    chunk_release(edits);
}

void replicator_publish(Replicator *replicator) {
    replicator->viewers_cached = false;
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
    references_gather(replicator);
    if (replicator->costs) traffic_sum(replicator);
    replicator->bodies.changed[phase].count = replicator->bodies.taken[phase].count = 0;
}
