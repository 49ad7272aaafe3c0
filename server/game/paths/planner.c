/* Shares a tick's work between watching routes and searching for new ones. */
#include "server/game/paths/state.h"

enum {
    QUICK_WORK = 4 * PATHS_WORK_PER_TICK, /* after which a search is a long one */
    CHECK_WORK = PATHS_WORK_PER_TICK / 4,
    CHECK_TICKS = 15,
    REJOIN_WAYPOINTS = 3,
    WORK_BEGIN = 20,
    MAX_GRAPHS = 16,
    MAX_BYTES = 64 << 20, /* of graphs; beyond it they are forgotten */
};

#define BODY_STATES (1u << STATE_CLIMBING | 1u << STATE_SWIMMING | 1u << STATE_JUMPING)
#define REJOIN_RADII 64.0f

/* NULL once it has had another order, or has left the world. */
static Character *walker_of(const Paths *paths, const World *world, const Walk *walk) {
    Character *character = world_character(world, walk->character);
    return character && character->settings.instance.active && character->steering.kind == STEER_PATH &&
                   &paths->walks.items[character->steering.walk] == walk
               ? character
               : NULL;
}

void walk_drop_route(Walk *walk) {
    walk->route.count = 0;
    walk->wanted = true;
}

void paths_cancel(Paths *paths, const Walk *walk) {
    for (Lane *lane = paths->lanes; lane < paths->lanes + GRAPH_LANES; lane++)
        if (lane->search.phase && &paths->walks.items[lane->walk] == walk) lane->search.phase = SEARCH_IDLE;
}

static bool is_searched_for(const Paths *paths, uint32_t walk) {
    for (const Lane *lane = paths->lanes; lane < paths->lanes + GRAPH_LANES; lane++)
        if (lane->search.phase && lane->walk == walk) return true;
    return false;
}

static void vacate_ended(Paths *paths, const World *world) {
    for (uint32_t i = 0; i < paths->walks.count; i++) {
        Walk *walk = &paths->walks.items[i];
        if (!walk->character.generation || walker_of(paths, world, walk)) continue;
        Character *character = world_character(world, walk->character);
        if (character && character->steering.kind == STEER_PATH && character->steering.walk == i)
            character->steering.kind = STEER_NONE;
        paths_cancel(paths, walk);
        array_free(&walk->route);
        *walk = (Walk){0};
        array_push(&paths->vacant, i);
    }
}

Surveyor *paths_checker(Paths *paths, World *world, const Character *character) {
    survey_begin(&paths->checker, world, &character->settings.params, character->state.disabled & BODY_STATES);
    return &paths->checker;
}

static bool leg_holds(Surveyor *checker, const Walk *walk, uint32_t leg) {
    const Waypoint *end = &walk->route.items[leg];
    return !end->checked || survey_joins(checker, end[-1].position, end->position, NULL);
}

/* The leg that each is on, and one of those after it in turn. */
static void check_routes(Paths *paths, World *world, int64_t work) {
    for (uint32_t left = paths->walks.count; left && paths->checker.mover.work < work; left--) {
        Walk *walk = &paths->walks.items[paths->check_cursor++ % paths->walks.count];
        if (!walk->route.count || world->tick < walk->check_tick) continue;
        Surveyor *checker = paths_checker(paths, world, walker_of(paths, world, walk));
        walk->check_tick = world->tick + CHECK_TICKS;
        walk->watched =
            walk->watched > walk->next && walk->watched + 1 < walk->route.count ? walk->watched + 1 : walk->next + 1;
        bool committed = walk->route.items[walk->next].travel != BY_WALK;
        if (!committed && (!leg_holds(checker, walk, walk->next) ||
                           (walk->watched < walk->route.count && !leg_holds(checker, walk, walk->watched))))
            walk_drop_route(walk);
    }
}

static void forget_graph(Paths *paths, uint32_t index) {
    Graph *graph = paths->graphs.items[index];
    for (Lane *lane = paths->lanes; lane < paths->lanes + GRAPH_LANES; lane++) {
        if (!lane->search.phase || lane->search.graph != graph) continue;
        lane->search.phase = SEARCH_IDLE;
        paths->walks.items[lane->walk].wanted = true;
    }
    strings_release(&graph->surveyor.mover.world->strings, graph->surveyor.params.collision_group);
    graph_free(graph);
    free(graph);
    array_swap_remove(&paths->graphs, index);
}

static void forget_stalest_graph(Paths *paths) {
    uint32_t stalest = 0;
    for (uint32_t i = 1; i < paths->graphs.count; i++)
        if (paths->graphs.items[i]->used_tick < paths->graphs.items[stalest]->used_tick) stalest = i;
    forget_graph(paths, stalest);
}

static Graph *graph_for(Paths *paths, World *world, const Character *character) {
    const MoverParams *params = &character->settings.params;
    uint16_t disabled = character->state.disabled & BODY_STATES;
    /* Guards that each have a speed of their own must not each need a graph. */
    for (int exact = 1; exact >= (paths->graphs.count < MAX_GRAPHS / 2); exact--)
        array_each(Graph *, graph, &paths->graphs)
            if (graph_suits(*graph, params, disabled, exact)) return *graph;
    if (paths->graphs.count == MAX_GRAPHS) forget_stalest_graph(paths);
    Graph *graph = memory_new(1, sizeof *graph);
    survey_begin(&graph->surveyor, world, params, disabled);
    strings_intern(&world->strings, params->collision_group);
    array_push(&paths->graphs, graph);
    return graph;
}

static bool begin_next(Paths *paths, World *world, Lane *lane) {
    for (uint32_t left = paths->walks.count; left; left--) {
        uint32_t index = lane->cursor++ % paths->walks.count;
        Walk *walk = &paths->walks.items[index];
        if (!walk->wanted || walk->slow != (lane != paths->lanes) || is_searched_for(paths, index)) continue;
        const Character *character = walker_of(paths, world, walk);
        if (walk->route.count && walk->route.items[walk->next].travel != BY_WALK) continue;
        Graph *graph = graph_for(paths, world, character);
        walk->wanted = false;
        lane->walk = index;
        lane->spent = 0;
        search_begin(&lane->search, graph, ++paths->serial, character->state.position, walk->goal);
        return true;
    }
    return false;
}

/* The character may have gone on along its old route meanwhile. 0 if it can get onto this one nowhere. */
static uint32_t leg_to_join(Search *search, const Character *character) {
    Surveyor *surveyor = &search->graph->surveyor;
    Vec3 position = character->state.position;
    if (vec3_length(level(vec3_sub(position, search->start))) < surveyor->radius / 2) return 1;
    uint32_t joined = 0;
    for (uint32_t leg = 1; leg <= REJOIN_WAYPOINTS && leg < search->route.count; leg++) {
        const Waypoint *end = &search->route.items[leg];
        if (end->travel != BY_WALK) break;
        if (vec3_distance(position, end->position) < REJOIN_RADII * surveyor->radius &&
            survey_joins(surveyor, position, end->position, NULL))
            joined = leg;
    }
    return joined;
}

static void conclude(Paths *paths, World *world, Lane *lane) {
    Search *search = &lane->search;
    Walk *walk = &paths->walks.items[lane->walk];
    Character *character = walker_of(paths, world, walk);
    bool found = search->phase == SEARCH_FOUND;
    search->phase = SEARCH_IDLE;
    walk->slow = false;
    walk->planned = search->goal;
    /* It is not turned round in the middle of a jump. */
    if (walk->route.count && walk->route.items[walk->next].travel == BY_JUMP) {
        walk->wanted = true;
        return;
    }
    if (!found) {
        walk->route.count = 0;
        walk->failure = ENDING_NO_WAY;
        return;
    }
    uint32_t leg = leg_to_join(search, character);
    if (!leg) {
        walk_drop_route(walk);
        return;
    }
    Route former = walk->route;
    walk->route = search->route, search->route = former;
    walk->next = leg;
    walk->leap = (Leap){0};
    walk->partial = search->partial;
    walk->check_tick = world->tick + CHECK_TICKS;
    character->steering.nearest = INFINITY;
}

static void give_over(Paths *paths) {
    Lane *quick = &paths->lanes[0], *slow = &paths->lanes[1];
    if (slow->search.phase) {
        paths->walks.items[quick->walk].wanted = paths->walks.items[quick->walk].slow = true;
        quick->search.phase = SEARCH_IDLE;
        return;
    }
    Search idle = slow->search;
    slow->search = quick->search, quick->search = idle;
    slow->walk = quick->walk;
}

/* Returns the work done, which is less than `work` only if it ran out of searches. */
static int64_t run_lane(Paths *paths, World *world, Lane *lane, int64_t work) {
    Search *search = &lane->search;
    int64_t done = 0;
    while (done < work) {
        if (!search->phase && !begin_next(paths, world, lane)) break;
        Graph *graph = search->graph;
        graph->used_tick = world->tick;
        graph->surveyor.mover.work = search->phase == SEARCH_STARTING ? WORK_BEGIN : 0;
        search_step(search);
        if (search->phase >= SEARCH_FOUND) conclude(paths, world, lane);
        done += graph->surveyor.mover.work;
        lane->spent += graph->surveyor.mover.work;
        if (lane == paths->lanes && lane->spent > QUICK_WORK && search->phase && search->phase < SEARCH_STRAIGHTENING)
            give_over(paths);
    }
    return done;
}

static size_t bytes_held(const Paths *paths) {
    size_t bytes = 0;
    array_each(Graph *, graph, &paths->graphs) bytes += graph_bytes(*graph);
    return bytes;
}

uint32_t paths_plan(Paths *paths, World *world) {
    if (paths->vacant.count == paths->walks.count) return 0;
    vacate_ended(paths, world);
    while (bytes_held(paths) > MAX_BYTES) forget_stalest_graph(paths);
    int64_t work = PATHS_WORK_PER_TICK - paths->owed;
    paths->checker.mover.work = 0;
    check_routes(paths, world, work < CHECK_WORK ? work : CHECK_WORK);
    int64_t done = paths->checker.mover.work;
    done += run_lane(paths, world, &paths->lanes[0], (work - done) / 2);
    done += run_lane(paths, world, &paths->lanes[1], work - done);
    done += run_lane(paths, world, &paths->lanes[0], work - done);
    paths->owed = done > work ? done - work : 0;
    return (uint32_t)done;
}

Paths *paths_create(void) {
    Paths *paths = memory_new(1, sizeof *paths);
    for (uint32_t i = 0; i < GRAPH_LANES; i++) paths->lanes[i].search.lane = i;
    return paths;
}

void paths_destroy(Paths *paths) {
    if (!paths) return;
    while (paths->graphs.count) forget_graph(paths, 0);
    array_each(Walk, walk, &paths->walks) array_free(&walk->route);
    for (Lane *lane = paths->lanes; lane < paths->lanes + GRAPH_LANES; lane++) search_free(&lane->search);
    array_free(&paths->walks);
    array_free(&paths->vacant);
    array_free(&paths->graphs);
    mover_free(&paths->checker.mover);
    free(paths);
}
