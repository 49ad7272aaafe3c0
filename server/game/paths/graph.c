#include "server/game/paths/graph.h"

#include "base/hash.h"
#include "server/game/paths/jumps.h"
#include "world/assembly.h"

enum { MAX_STRIDE = 16, TILE_CELLS = 32, WORK_SIGNED_PART = 2, WORK_PLACE = 2 };

/* What a length counts for. */
#define EDGE_COST 1.2f /* along walls and brinks */
#define WATER_COST 4.0f
#define DROP_COST 2.0f
#define CLIMB_COST 1.5f
#define JUMP_COST 2.5f

static const int directions[8][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};

typedef struct Cell {
    int32_t x, z;
} Cell;

bool graph_suits(const Graph *graph, const MoverParams *params, uint16_t disabled, bool exact) {
    const MoverParams *own = &graph->surveyor.params;
    const float surpluses[] = {params->jump_power - own->jump_power,
                               params->walk_speed - own->walk_speed,
                               params->air_speed - own->air_speed,
                               params->air_acceleration - own->air_acceleration,
                               params->ground_acceleration - own->ground_acceleration,
                               params->air_drag - own->air_drag,
                               own->gravity_scale - params->gravity_scale};
    for (size_t i = 0; i < COUNT_OF(surpluses); i++)
        if (surpluses[i] < 0 || (exact && surpluses[i] > 0)) return false;
    return (own->swim_speed > 0) == (params->swim_speed > 0) && own->height == params->height &&
           own->radius == params->radius && own->step_height == params->step_height &&
           own->slope_limit == params->slope_limit && (own->climb_speed > 0) == (params->climb_speed > 0) &&
           own->collision_group == params->collision_group && own->collision_layers == params->collision_layers &&
           own->collision_mask == params->collision_mask && graph->surveyor.disabled == disabled;
}

static Cell cell_of(const Graph *graph, Vec3 position) {
    double width = graph->surveyor.radius;
    return (Cell){(int32_t)floor(position.x / width + 0.5), (int32_t)floor(position.z / width + 0.5)};
}

static Vec3 center_of(const Graph *graph, Cell cell) {
    double width = graph->surveyor.radius;
    return vec3((float)(cell.x * width), 0, (float)(cell.z * width));
}

/* The longest stride that a lattice through this cell has. */
static int widest_stride(Cell cell) {
    uint32_t bits = (uint32_t)cell.x | (uint32_t)cell.z | MAX_STRIDE;
    return (int)(bits & -bits);
}

typedef struct Signing {
    Mover *mover;
    uint64_t sum;
} Signing;

/* A sum, since the order is that of the trees. */
static void sign(void *context, const PhysPlaced *placed) {
    Signing *signing = context;
    const Part *part = (const Part *)world_at(signing->mover->world, instance_id_unpack(placed->user).index);
    signing->mover->work += WORK_SIGNED_PART;
    bool bears = placed->filter.flags & (PHYS_SOLID | PHYS_FLUID) || part_rare(part)->climbable;
    if (!bears || probe_is_moving(signing->mover->world, part)) return;
    uint64_t hash = hash_bytes(HASH_START, &placed->pose, sizeof placed->pose);
    hash = hash_bytes(hash, &part->instance.id, sizeof part->instance.id);
    hash = hash_bytes(hash, &part->alterations, sizeof part->alterations);
    signing->sum += hash_bytes(hash, &part_rare(part)->climbable, sizeof(bool));
}

static void check_tile(Graph *graph, Tile *tile, uint64_t since) {
    if (tile->edition && tile->checked_tick >= since) return;
    Mover *mover = &graph->surveyor.mover;
    Aabb box = {center_of(graph, (Cell){tile->x, tile->z}),
                center_of(graph, (Cell){tile->x + TILE_CELLS, tile->z + TILE_CELLS})};
    Signing signing = {mover};
    box = aabb_grown(box, (MAX_STRIDE + 3) * graph->surveyor.radius);
    box.min.y = -2 * PART_MAX_COORDINATE, box.max.y = 2 * PART_MAX_COORDINATE;
    mover->work += MOVER_WORK_GATHER;
    phys_gather(mover->world->physics, box, mover_filter(mover->world, &graph->surveyor.params), sign, &signing);
    tile->edition += !tile->edition || signing.sum != tile->signature;
    tile->signature = signing.sum;
    tile->checked_tick = mover->world->tick;
}

static uint32_t tile_of(Graph *graph, Cell cell) {
    int32_t x = cell.x & -TILE_CELLS, z = cell.z & -TILE_CELLS;
    uint64_t key = map_key((uint32_t)x, (uint32_t)z);
    uint32_t index = map_get(&graph->tile_map, key);
    if (index != NO_INDEX) return index;
    map_put(&graph->tile_map, key, graph->tiles.count);
    array_push(&graph->tiles, (Tile){x, z});
    return graph->tiles.count - 1;
}

uint32_t graph_place(Graph *graph, Vec3 position, uint64_t since) {
    Cell cell = cell_of(graph, position);
    uint32_t tile_index = tile_of(graph, cell);
    Tile *tile = &graph->tiles.items[tile_index];
    check_tile(graph, tile, since);
    graph->surveyor.mover.work += WORK_PLACE;
    uint64_t key = map_key((uint32_t)cell.x, (uint32_t)cell.z);
    uint32_t first = map_get(&tile->cells, key);
    for (uint32_t index = first; index != NO_INDEX; index = graph->places.items[index].next_in_cell) {
        Site *place = &graph->places.items[index];
        if (fabsf(place->position.y - position.y) > survey_level_gap(&graph->surveyor)) continue;
        if (place->placed != tile->edition) place->position = position, place->placed = tile->edition;
        return index;
    }
    map_put(&tile->cells, key, graph->places.count);
    array_push(&graph->places, (Site){position, tile_index, first, tile->edition});
    return graph->places.count - 1;
}

typedef struct Fan {
    Graph *graph;
    uint32_t place;
    uint64_t since;
    Stand stand;
    Cell cell;
} Fan;

static void add_move(const Fan *fan, Vec3 to, Travel travel, float weight) {
    uint32_t place = graph_place(fan->graph, to, fan->since);
    if (place != fan->place)
        array_push(&fan->graph->moves, (Move){place, travel, .cost = weight * vec3_distance(fan->stand.position, to)});
}

/* True if it can go this far every way. Then, at its widest stride, it leads only on to the coarser lattice. */
static bool fan_out(const Fan *fan, int stride) {
    Graph *graph = fan->graph;
    Surveyor *surveyor = &graph->surveyor;
    int count = surveyor->mover.world->def.flat ? 2 : (int)COUNT_OF(directions);
    Trial trials[COUNT_OF(directions)];
    Cell cells[COUNT_OF(directions)];
    bool open = true;
    for (int i = 0; i < count; i++) {
        cells[i] = (Cell){fan->cell.x + stride * directions[i][0], fan->cell.z + stride * directions[i][1]};
        trials[i] = survey_walk(surveyor, &fan->stand, center_of(graph, cells[i]), stride == 1);
        open &= trials[i].outcome == OUTCOME_THERE;
    }
    bool coarsens = open && stride < MAX_STRIDE && stride == widest_stride(fan->cell);
    for (int i = 0; i < count; i++) {
        const Trial *trial = &trials[i];
        bool counts = coarsens ? widest_stride(cells[i]) > stride : trial->outcome == OUTCOME_THERE || stride == 1;
        if (counts) add_move(fan, trial->end.position, BY_WALK, trial->wet ? WATER_COST : open ? 1 : EDGE_COST);
        Vec3 landing, way = vec3_unit(vec3((float)directions[i][0], 0, (float)directions[i][1]));
        if (stride == 1 && trial->outcome == OUTCOME_BRINK && survey_drop(surveyor, &fan->stand, way, &landing))
            add_move(fan, landing, BY_DROP, DROP_COST);
        if (stride == 1 && trial->outcome != OUTCOME_THERE &&
            jump_find_landing(surveyor, &fan->stand, way, trial->outcome == OUTCOME_BRINK, &landing))
            add_move(fan, landing, BY_JUMP, JUMP_COST);
    }
    return open;
}

void graph_survey(Graph *graph, uint32_t index, uint64_t since) {
    Surveyor *surveyor = &graph->surveyor;
    Site *place = &graph->places.items[index];
    Tile *tile = &graph->tiles.items[place->tile];
    check_tile(graph, tile, since);
    if (place->surveyed == tile->edition) return;
    place->surveyed = place->placed = tile->edition;
    uint32_t first = graph->moves.count;
    Fan fan = {graph, index, since, .cell = cell_of(graph, place->position)};
    int stride = widest_stride(fan.cell);
    Vec3 position = place->position, way, top;
    for (; stride && survey_stand(surveyor, position, surveyor->radius, &fan.stand); stride /= 2) {
        if (stride > 1 && !survey_is_open(surveyor, &fan.stand, (float)stride * surveyor->radius)) continue;
        bool open = fan_out(&fan, stride);
        if (stride == 1 && survey_ladder(surveyor, position, &way) && survey_climb(surveyor, position, way, &top))
            add_move(&fan, top, BY_CLIMB, CLIMB_COST);
        if (open) break;
    }
    place = &graph->places.items[index];
    place->first_move = first;
    place->move_count = (uint8_t)(graph->moves.count - first);
    place->stride = (uint8_t)(stride ? stride : 1);
}

/* Maps are at most half full. */
size_t graph_bytes(const Graph *graph) {
    return graph->places.count * (sizeof(Site) + 2 * sizeof(MapSlot)) + graph->moves.count * sizeof(Move) +
           graph->tiles.count * sizeof(Tile);
}

void graph_free(Graph *graph) {
    array_each(Tile, tile, &graph->tiles) map_free(&tile->cells);
    array_free(&graph->tiles);
    array_free(&graph->places);
    array_free(&graph->moves);
    map_free(&graph->tile_map);
    mover_free(&graph->surveyor.mover);
}
