/* The solver struck the cluster as a whole, so a heavy ball was stopped dead by an anchored wall. A brick that flew off
 * with all of that blow would gain energy from nowhere. So each blow is taken back from both sides until they part no
 * faster than the solver left them: the ball goes on with the brick, less what the welds took. What a weld
 * passed on as it broke is taken back in the same way, so that it flings nothing faster than what tore it. */
#include "world/weld_pieces.h"

#include "world/assembly_state.h"
#include "world/classes/containers.h"

enum { TAKING_BACK_ROUNDS = 64, LONGEST_CHAIN = 4 };

typedef struct Piece {
    BodyId body;
    PhysMass mass;
    Wrench given; /* about its centre; not yet applied */
    bool struck;
} Piece;

/* Side 1 got the blow, and side 0 its opposite. */
typedef struct Refund {
    uint32_t pieces[2];  /* NO_INDEX for what is not loose */
    Wrench blows[2];     /* about each piece's centre */
    Wrench responses[2]; /* the velocities that those give */
    float yield, share;
} Refund;

typedef Array(PhysLoad) Contacts;

typedef struct Pieces {
    Array(Piece) all;
    Map by_body;
    Array(Refund) refunds;
    float fastest; /* the speed of what struck them */
} Pieces;

static uint32_t piece_of(Pieces *pieces, const World *world, const Part *part) {
    if (!part || !part_is_loose(part)) return NO_INDEX;
    if (map_get(&pieces->by_body, part->body.index) == NO_INDEX) {
        map_put(&pieces->by_body, part->body.index, pieces->all.count);
        array_push(&pieces->all, (Piece){part->body, phys_body_mass(world->physics, part->body)});
    }
    return map_get(&pieces->by_body, part->body.index);
}

static Wrench about_center(const Piece *piece, Wrench wrench, Vec3 point) {
    return (Wrench){wrench.linear,
                    vec3_add(wrench.angular, vec3_cross(vec3_sub(point, piece->mass.center), wrench.linear))};
}

static void give(Piece *piece, Wrench about_its_center, float share) {
    piece->given.linear = vec3_add_scaled(piece->given.linear, about_its_center.linear, share);
    piece->given.angular = vec3_add_scaled(piece->given.angular, about_its_center.angular, share);
}

static float work(Wrench a, Wrench b) { return vec3_dot(a.linear, b.linear) + vec3_dot(a.angular, b.angular); }

static void add_refund(Pieces *pieces, uint32_t from, uint32_t to, Wrench wrench, const Vec3 points[2]) {
    Refund refund = {{from, to}};
    for (int side = 0; side < 2; side++) {
        if (refund.pieces[side] >= pieces->all.count) continue;
        const Piece *piece = &pieces->all.items[refund.pieces[side]];
        Wrench blow = refund.blows[side] = about_center(piece, wrench, points[side]);
        refund.responses[side] =
            (Wrench){vec3_scale(blow.linear, 1 / piece->mass.mass), mass_spin(&piece->mass, blow.angular)};
        refund.yield += work(blow, refund.responses[side]);
    }
    if (from != to && refund.yield > 0) array_push(&pieces->refunds, refund);
}

static void set_share(Piece *all, Refund *refund, float share) {
    for (int side = 0; side < 2; side++)
        if (refund->pieces[side] != NO_INDEX)
            give(&all[refund->pieces[side]], refund->blows[side], side ? refund->share - share : share - refund->share);
    refund->share = share;
}

static void take_back(Piece *all, Refund *refund) {
    float parting = 0;
    for (int side = 0; side < 2; side++)
        if (refund->pieces[side] != NO_INDEX)
            parting += (side ? 1.0f : -1.0f) * work(all[refund->pieces[side]].given, refund->responses[side]);
    float share = clamp_f(refund->share + parting / refund->yield, 0, 1);
    set_share(all, refund, share);
}

static void give_unmet(Pieces *pieces, const World *world, const WeldNetwork *network) {
    array_each(const WeldCluster, cluster, &network->clusters) {
        for (uint32_t i = 0; cluster->broke && i < cluster->node_count; i++) {
            const WeldNode *node = &network->nodes.items[cluster->first_node + i];
            uint32_t index = piece_of(pieces, world, node->part);
            Piece *piece = index == NO_INDEX ? NULL : &pieces->all.items[index];
            if (piece) give(piece, about_center(piece, node->unmet, node->mass.center), 1);
        }
    }
}

static bool is_piece(const Pieces *pieces, const Part *part) {
    return part && part_is_loose(part) && map_get(&pieces->by_body, part->body.index) != NO_INDEX;
}

/* Outward from the pieces, since a blow may have reached them through debris. Leaves the contacts that it did not take.
 */
static void refund_contacts(Pieces *pieces, const World *world, Contacts *contacts) {
    uint32_t kept = 0;
    array_each(PhysLoad, load, contacts) {
        const Part *a = world_part(world, instance_id_unpack(load->a)),
                   *b = world_part(world, instance_id_unpack(load->b));
        if (!is_piece(pieces, a) && !is_piece(pieces, b)) {
            contacts->items[kept++] = *load;
            continue;
        }
        uint32_t from = piece_of(pieces, world, a), to = piece_of(pieces, world, b);
        add_refund(pieces, from, to, (Wrench){load->impulse, load->angular_impulse}, load->points);
        pieces->fastest = max_f(pieces->fastest, load->speed);
        if (from != NO_INDEX) pieces->all.items[from].struck = true;
        if (to != NO_INDEX) pieces->all.items[to].struck = true;
    }
    contacts->count = kept;
}

static void refund_welds(Pieces *pieces, const World *world, const WeldNetwork *network) {
    array_each(const WeldEdge, edge, &network->edges) {
        if (!edge->broken) continue;
        const WeldNode *a = &network->nodes.items[edge->nodes[0]], *b = &network->nodes.items[edge->nodes[1]];
        Vec3 point = a->part ? vec3_add(a->mass.center, edge->arms[0]) : vec3_add(b->mass.center, edge->arms[1]);
        uint32_t from = piece_of(pieces, world, a->part), to = piece_of(pieces, world, b->part);
        add_refund(pieces, from, to, (Wrench){edge->carried.linear}, (Vec3[]){point, point});
        add_refund(pieces, from, to, (Wrench){VEC3_ZERO, edge->carried.angular}, (Vec3[]){point, point});
    }
}

/* Twice its kinetic energy. */
static float liveliness(const Piece *piece, PhysVelocity v) {
    return piece->mass.mass * vec3_length_squared(v.linear) +
           vec3_dot(v.angular, mat3_apply(piece->mass.inertia, v.angular));
}

/* A brick that is wedged between a heavy ball and the wall bears blows so great that the least error in taking them
 * back would fling it. So a piece gets no more energy than it would have at the speed of what struck it. */
static void hold_back(World *world, const Piece *piece, PhysVelocity before, float fastest) {
    PhysVelocity after = phys_body_velocity(world->physics, piece->body, piece->mass.center);
    float most = max_f(liveliness(piece, before), liveliness(piece, (PhysVelocity){{fastest}, before.angular}));
    if (liveliness(piece, after) <= most) return;
    float share = sqrtf(most / liveliness(piece, after));
    phys_body_set_velocity(world->physics, piece->body,
                           (PhysVelocity){vec3_scale(after.linear, share), vec3_scale(after.angular, share)},
                           piece->mass.center);
}

static void apply(World *world, const Pieces *pieces, bool pushed) {
    float fastest = pieces->fastest + vec3_length(world_workspace(world)->gravity) * TICK_SECONDS;
    array_each(const Piece, piece, &pieces->all) {
        if (!vec3_is_finite(piece->given.linear) || !vec3_is_finite(piece->given.angular)) continue;
        PhysVelocity before = phys_body_velocity(world->physics, piece->body, piece->mass.center);
        phys_body_apply_impulse(world->physics, piece->body, piece->given.linear, piece->given.angular);
        if (piece->struck && !pushed) hold_back(world, piece, before, fastest);
    }
}

void weld_pieces_release(World *world, const WeldNetwork *network, bool pushed) {
    PhysEvents events = phys_world_events(world->physics);
    Contacts contacts = {0};
    for (uint32_t i = 0; i < events.load_count; i++) array_push(&contacts, events.loads[i]);
    array_each(const WeldEdge, edge, &network->edges)
        for (int end = 0; edge->broken && end < 2; end++)
            if (edge->nodes[end] != GROUND_NODE) network->nodes.items[edge->nodes[end]].part->debris = true;
    world_flush(world);
    Pieces pieces = {0};
    give_unmet(&pieces, world, network);
    refund_welds(&pieces, world, network);
    uint32_t first_contact = pieces.refunds.count;
    for (int link = 0; link < LONGEST_CHAIN; link++) refund_contacts(&pieces, world, &contacts);
    /* From no blow at all: rounds that fall short then leave parts closing, for the next step, and not flung. */
    for (uint32_t i = first_contact; i < pieces.refunds.count; i++)
        set_share(pieces.all.items, &pieces.refunds.items[i], 1);
    array_free(&contacts);
    for (int round = 0; pieces.all.count && round < TAKING_BACK_ROUNDS; round++)
        array_each(Refund, refund, &pieces.refunds) take_back(pieces.all.items, refund);
    apply(world, &pieces, pushed);
    array_free(&pieces.all);
    array_free(&pieces.refunds);
    map_free(&pieces.by_body);
}
