/* A*, and then a pass that pulls the way straight. */
#include "server/game/paths/search.h"

enum {
    MAX_CLOSED = 100000,
    FLOOD_AFTER = 1000, /* of `extent`, when it looks whether the goal is cut off */
    MAX_ISLAND = 3000,
    ISLAND_EXTENT = 6000, /* that it then goes on for, since a drop may lead there */
    WORK_VISIT = 3,
};

#define GREED 1.2f /* the weight of the estimate: a way may be this much too long, and is found much sooner */

#define DETOUR_WEIGHT 0.005f

/* In radii. */
#define LONGEST_LEG 64.0f
#define START_REACH 256.0f
#define EXACT 0.1f
#define CROWDED 1.5f /* from a goal that it does not fit at */

void search_begin(Search *search, Graph *graph, uint32_t serial, Vec3 start, Goal goal) {
    search->phase = SEARCH_STARTING;
    search->graph = graph;
    search->serial = serial;
    search->began_tick = graph->surveyor.mover.world->tick;
    search->start = start;
    search->goal = goal;
    search->heap.count = search->found.count = search->route.count = search->island.count = 0;
    search->closed = search->extent = search->flooded = search->island_extent = 0;
    search->most_extent = UINT32_MAX;
    search->partial = false;
    search->nearest = NO_INDEX;
    search->nearest_distance = INFINITY;
    map_free(&search->on_island);
}

static bool is_before(Candidate a, Candidate b) {
    return a.estimate < b.estimate || (a.estimate == b.estimate && a.place < b.place);
}

static void heap_push(Search *search, Candidate candidate) {
    array_push(&search->heap, candidate);
    Candidate *heap = search->heap.items;
    uint32_t at = search->heap.count - 1;
    for (; at && is_before(candidate, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = candidate;
}

static Candidate heap_pop(Search *search) {
    Candidate *heap = search->heap.items, first = heap[0], last = array_pop(&search->heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < search->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < search->heap.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static Site *place_at(const Search *search, uint32_t index) { return &search->graph->places.items[index]; }
static Visit *visit_at(const Search *search, uint32_t index) { return &place_at(search, index)->visits[search->lane]; }

static bool is_better(const Search *search, uint32_t index, float cost) {
    const Visit *visit = visit_at(search, index);
    return visit->search != search->serial || (!visit->closed && visit->cost > cost);
}

static float estimate_of(const Search *search, uint32_t index, float cost) {
    return cost + GREED * vec3_distance(place_at(search, index)->position, search->end);
}

/* Whether it could come back up from a drop or a jump between two places. */
static bool can_return(const Search *search, uint32_t from, uint32_t to) {
    const Surveyor *surveyor = &search->graph->surveyor;
    return place_at(search, from)->position.y - place_at(search, to)->position.y <=
           jump_height(surveyor->mover.world, &surveyor->params, surveyor->disabled);
}

static void offer(Search *search, uint32_t index, uint32_t from, Travel travel, float cost) {
    if (!is_better(search, index, cost)) return;
    bool falls = (travel == BY_DROP || travel == BY_JUMP) && !can_return(search, from, index);
    bool one_way = from != index && (falls || visit_at(search, from)->one_way);
    *visit_at(search, index) = (Visit){search->serial, from, travel, .one_way = one_way, .cost = cost};
    heap_push(search, (Candidate){estimate_of(search, index, cost), index, NO_INDEX});
}

static void try_jump(Search *search, Candidate candidate) {
    Move *move = &search->graph->moves.items[candidate.jump];
    float cost = visit_at(search, candidate.place)->cost + move->cost;
    if (!is_better(search, move->to, cost)) return;
    if (!move->tried)
        move->fails = !jump_succeeds(&search->graph->surveyor, place_at(search, candidate.place)->position,
                                     place_at(search, move->to)->position);
    move->tried = true;
    if (!move->fails) offer(search, move->to, candidate.place, BY_JUMP, cost);
}

/* Whether a straight walk from here ends at the goal, with nothing between. */
static bool reaches_goal(Search *search, Vec3 from, float reach, Vec3 *end) {
    Surveyor *surveyor = &search->graph->surveyor;
    Vec3 way = level(vec3_sub(search->end, from));
    float distance = vec3_length(way), height = surveyor->params.height;
    Stand stand;
    if (distance > reach + search->tolerance || fabsf(search->end.y - from.y) > 2 * distance + height ||
        !survey_stand(surveyor, from, surveyor->radius, &stand))
        return false;
    /* It goes a little nearer than it must, so as to be there when its target has stirred. */
    Vec3 aim = vec3_add(from, vec3_limit_length(way, max_f(distance - 0.8f * search->goal.within, 0)));
    Trial trial = survey_walk(surveyor, &stand, aim, false);
    if (trial.wet && distance > 4 * surveyor->radius && !probe_water(&surveyor->mover, search->end)) return false;
    *end = trial.end.position;
    Vec3 rest = vec3_sub(search->end, *end);
    Bump between;
    return vec3_length(level(rest)) <= search->tolerance &&
           fabsf(rest.y) <=
               survey_level_gap(surveyor) + vec3_length(level(rest)) * slide_steepest_rise(&surveyor->mover) / 2 &&
           (!probe_ray(&surveyor->mover, *end, rest, &between) ||
            instance_id_equal(between.part->instance.id, search->goal.beside));
}

/* `last` is NO_INDEX if the start leads straight to the end. */
static void trace_back(Search *search, uint32_t last, Vec3 end) {
    Route *found = &search->found;
    if (!search->partial && !vec3_equal(search->depth, search->end))
        array_push(found, (Waypoint){vec3(end.x, search->depth.y, end.z), BY_DIVE});
    array_push(found, (Waypoint){end});
    for (uint32_t index = last; index != NO_INDEX;) {
        const Visit *visit = visit_at(search, index);
        array_push(found, (Waypoint){place_at(search, index)->position, visit->travel});
        index = visit->from == index ? NO_INDEX : visit->from;
    }
    array_push(found, (Waypoint){search->start});
    for (uint32_t i = 0, j = found->count - 1; i < j; i++, j--) {
        Waypoint swapped = found->items[i];
        found->items[i] = found->items[j], found->items[j] = swapped;
    }
    search->graph->surveyor.mover.work += found->count;
    array_push(&search->route, found->items[0]);
    search->anchor = search->joined = 0;
    search->apart = NO_INDEX;
    search->phase = SEARCH_STRAIGHTENING;
}

static bool fits_at_end(Search *search) {
    Surveyor *surveyor = &search->graph->surveyor;
    Bump bumps[MOVER_MAX_PLANES];
    uint32_t count = probe_overlaps(&surveyor->mover, search->end, bumps);
    for (uint32_t i = 0; i < count; i++)
        if (!is_floor(&surveyor->mover, bumps[i].normal)) return false;
    return true;
}

/* A goal under water is reached from the surface. One that cannot swim can only stand below a goal that is afloat. */
static bool locate_goal(Search *search) {
    Surveyor *surveyor = &search->graph->surveyor;
    Vec3 point = search->goal.point;
    search->end = search->depth = point;
    if (!survey_locate(surveyor, point, world_part(surveyor->mover.world, search->goal.beside), &search->end))
        return false;
    float half = surveyor->params.height / 2;
    bool afloat = point.y > search->end.y + half && probe_water(&surveyor->mover, vec3_add_scaled(point, UP, -half));
    search->partial = afloat && !surveyor->mover.swims;
    search->depth = afloat ? point : search->end;
    search->end = survey_surface(surveyor, search->end);
    if (fabsf(search->depth.y - search->end.y) < half) search->depth = search->end;
    return true;
}

static void start(Search *search) {
    Surveyor *surveyor = &search->graph->surveyor;
    Stand stand;
    Vec3 end;
    search->phase = SEARCH_FAILED;
    bool located = locate_goal(search);
    if (!located) search->most_extent = ISLAND_EXTENT;
    search->tolerance = max_f(search->goal.within, (fits_at_end(search) ? EXACT : CROWDED) * surveyor->radius) +
                        2 * surveyor->mover.skin;
    search->start = survey_surface(surveyor, search->start);
    if (!survey_stand(surveyor, search->start, surveyor->radius, &stand) &&
        !survey_stand(surveyor, search->start, START_REACH * surveyor->radius, &stand))
        return;
    search->start = stand.position;
    if (reaches_goal(search, search->start, LONGEST_LEG * surveyor->radius - search->tolerance, &end)) {
        trace_back(search, NO_INDEX, end);
        return;
    }
    uint32_t first = graph_place(search->graph, search->start, search->began_tick);
    offer(search, first, first, BY_WALK, 0);
    search->phase = SEARCH_SEEKING;
}

static void add_to_island(Search *search, uint32_t place) {
    if (map_get(&search->on_island, place) != NO_INDEX) return;
    map_put(&search->on_island, place, 0);
    array_push(&search->island, place);
}

/* Without this, only going through all the world would show that there is no way into a closed room. */
static void flood(Search *search) {
    Graph *graph = search->graph;
    if (search->flooded == search->island.count)
        search->most_extent = search->extent + search->island_extent + ISLAND_EXTENT;
    if (search->flooded == search->island.count || search->island.count > MAX_ISLAND) {
        search->phase = SEARCH_SEEKING;
        return;
    }
    uint32_t index = search->island.items[search->flooded++];
    graph_survey(graph, index, search->began_tick);
    const Site *place = place_at(search, index);
    for (uint32_t i = 0; i < place->move_count; i++) {
        const Move *move = &graph->moves.items[place->first_move + i];
        /* What drops beside a ladder can come up by it. */
        if ((move->travel != BY_DROP && move->travel != BY_JUMP) || can_return(search, index, move->to) ||
            (survey_stand(&graph->surveyor, place->position, graph->surveyor.radius, &(Stand){0}) &&
             survey_is_by_ladder(&graph->surveyor, place->position)))
            add_to_island(search, move->to);
    }
    search->island_extent += place->stride;
    graph->surveyor.mover.work += place->move_count;
}

static void begin_flood(Search *search) {
    Surveyor *surveyor = &search->graph->surveyor;
    Stand stand;
    if (!survey_stand(surveyor, vec3_add_scaled(search->end, UP, surveyor->radius / 2), 2 * surveyor->radius, &stand))
        return;
    add_to_island(search, graph_place(search->graph, stand.position, search->began_tick));
    search->phase = SEARCH_FLOODING;
}

static void seek(Search *search) {
    Graph *graph = search->graph;
    if (!search->heap.count || search->closed >= MAX_CLOSED || search->extent >= search->most_extent) {
        search->partial = true;
        trace_back(search, search->nearest, place_at(search, search->nearest)->position);
        return;
    }
    Candidate candidate = heap_pop(search);
    uint32_t index = candidate.place;
    graph->surveyor.mover.work++;
    if (candidate.jump != NO_INDEX) try_jump(search, candidate);
    if (visit_at(search, index)->closed) return;
    visit_at(search, index)->closed = true;
    graph_survey(graph, index, search->began_tick);
    graph->surveyor.mover.work += WORK_VISIT;
    const Site *place = place_at(search, index);
    /* A longer walk has to be worth it. */
    float distance = vec3_distance(place->position, search->end) + DETOUR_WEIGHT * visit_at(search, index)->cost;
    if (distance < search->nearest_distance && !visit_at(search, index)->one_way)
        search->nearest = index, search->nearest_distance = distance;
    Vec3 end;
    if (reaches_goal(search, place->position, (1.5f * (float)place->stride + 1) * graph->surveyor.radius, &end)) {
        trace_back(search, index, end);
        return;
    }
    for (uint32_t i = 0; i < place->move_count; i++) {
        const Move *move = &graph->moves.items[place->first_move + i];
        float cost = visit_at(search, index)->cost + move->cost;
        if (move->travel != BY_JUMP)
            offer(search, move->to, index, move->travel, cost);
        else if (!move->fails)
            heap_push(search, (Candidate){estimate_of(search, move->to, cost), index, place->first_move + i});
    }
    search->closed++;
    search->extent += place->stride;
    if (search->extent >= FLOOD_AFTER && search->extent - place->stride < FLOOD_AFTER) begin_flood(search);
}

static bool may_join(Search *search, uint32_t next) {
    Surveyor *surveyor = &search->graph->surveyor;
    const Waypoint *found = search->found.items;
    Vec3 from = found[search->anchor].position, to = found[next].position;
    for (uint32_t i = search->anchor + 1; i <= next; i++)
        if (found[i].travel != BY_WALK) return false;
    bool wet;
    return vec3_length(level(vec3_sub(to, from))) <= LONGEST_LEG * surveyor->radius &&
           survey_joins(surveyor, from, to, &wet) &&
           (!wet || next == search->anchor + 1 || probe_water(&surveyor->mover, from) ||
            probe_water(&surveyor->mover, to));
}

/* Finds by doubling and halving how far one straight leg gets from the last waypoint that was kept. */
static void straighten(Search *search) {
    uint32_t last = search->found.count - 1, anchor = search->anchor;
    if (search->joined < last && search->apart > search->joined + 1) {
        uint32_t doubled = anchor + 2 * (search->joined - anchor) + 2;
        uint32_t next = search->apart != NO_INDEX ? (search->joined + search->apart) / 2
                        : doubled < last          ? doubled
                                                  : last;
        *(may_join(search, next) ? &search->joined : &search->apart) = next;
        search->graph->surveyor.mover.work++;
        return;
    }
    search->anchor = search->joined > anchor ? search->joined : anchor + 1;
    Waypoint waypoint = search->found.items[search->anchor];
    waypoint.checked = search->joined > anchor;
    Surveyor *surveyor = &search->graph->surveyor;
    Vec3 from = search->found.items[anchor].position;
    if (waypoint.travel == BY_CLIMB && survey_stand(surveyor, from, surveyor->radius, &(Stand){0}))
        survey_ladder(surveyor, from, &waypoint.way);
    array_push(&search->route, waypoint);
    search->joined = search->anchor;
    search->apart = NO_INDEX;
    if (search->anchor == last) search->phase = SEARCH_FOUND;
}

void search_step(Search *search) {
    switch (search->phase) {
    case SEARCH_STARTING: start(search); break;
    case SEARCH_SEEKING: seek(search); break;
    case SEARCH_FLOODING: flood(search); break;
    case SEARCH_STRAIGHTENING: straighten(search); break;
    default: break;
    }
}

void search_free(Search *search) {
    array_free(&search->heap);
    array_free(&search->island);
    map_free(&search->on_island);
    array_free(&search->found);
    array_free(&search->route);
}
