/* The solver struck the cluster as a whole, so a heavy ball was stopped dead by an anchored wall. A brick that flew off
 * with all of that blow would gain energy from nowhere. So each blow is taken back from both sides until they part no
 * faster than the solver left them: the ball goes on with the brick, less what the welds took. */
#include "world/weld_pieces.h"

#include "world/assembly_state.h"

enum { TAKING_BACK_ROUNDS = 16 };

typedef struct Piece {
    BodyId body;
    PhysMass mass;
    Wrench given; /* about its centre; not yet applied */
} Piece;

typedef struct Refund {
    const Blow *blow;
    uint32_t pieces[2]; /* of the other and of the part; NO_INDEX for what is not loose */
    float share;
} Refund;

typedef struct Pieces {
    Array(Piece) all;
    Map by_body;
    Array(Refund) refunds;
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

/* The velocity that `cause` gives the piece, along `direction`. */
static double response(const Piece *piece, Wrench cause, Wrench direction) {
    return vec3_dot(vec3_scale(cause.linear, 1 / piece->mass.mass), direction.linear) +
           vec3_dot(mass_spin(&piece->mass, cause.angular), direction.angular);
}

static void take_back(Piece *all, Refund *refund) {
    double parting = 0, yield = 0;
    Wrench blows[2] = {0};
    for (int side = 0; side < 2; side++) {
        if (refund->pieces[side] == NO_INDEX) continue;
        const Piece *piece = &all[refund->pieces[side]];
        blows[side] = about_center(piece, refund->blow->wrench, refund->blow->point);
        parting += (side ? 1 : -1) * response(piece, piece->given, blows[side]);
        yield += response(piece, blows[side], blows[side]);
    }
    if (!(yield > 0)) return;
    float share = clamp_f(refund->share + (float)(parting / yield), 0, 1);
    for (int side = 0; side < 2; side++)
        if (refund->pieces[side] != NO_INDEX)
            give(&all[refund->pieces[side]], blows[side], side ? refund->share - share : share - refund->share);
    refund->share = share;
}

static void give_excess(Pieces *pieces, const World *world, const WeldNetwork *network) {
    array_each(const WeldCluster, cluster, &network->clusters) {
        for (uint32_t i = 0; cluster->broke && i < cluster->node_count; i++) {
            const WeldNode *node = &network->nodes.items[cluster->first_node + i];
            uint32_t index = piece_of(pieces, world, node->part);
            Piece *piece = index == NO_INDEX ? NULL : &pieces->all.items[index];
            if (piece) give(piece, about_center(piece, node->excess, node->mass.center), 1);
        }
    }
}

static void find_refunds(Pieces *pieces, const World *world, const BlowArray *blows) {
    uint32_t freed = pieces->all.count;
    array_each(const Blow, blow, blows) {
        const Part *part = world_part(world, blow->part);
        if (!part || !blow->other.generation || !part_is_loose(part)) continue;
        uint32_t own = map_get(&pieces->by_body, part->body.index);
        if (own >= freed) continue;
        uint32_t other = piece_of(pieces, world, world_part(world, blow->other));
        /* Between two freed pieces there is a blow for each side, and one refund serves both. */
        if (other >= freed || other > own) array_push(&pieces->refunds, (Refund){blow, {other, own}});
    }
}

void weld_pieces_release(World *world, const WeldNetwork *network, const BlowArray *blows) {
    world_flush(world);
    Pieces pieces = {0};
    give_excess(&pieces, world, network);
    find_refunds(&pieces, world, blows);
    for (int round = 0; pieces.all.count && round < TAKING_BACK_ROUNDS; round++)
        array_each(Refund, refund, &pieces.refunds) take_back(pieces.all.items, refund);
    array_each(Piece, piece, &pieces.all)
        if (vec3_is_finite(piece->given.linear) && vec3_is_finite(piece->given.angular))
            phys_body_apply_impulse(world->physics, piece->body, piece->given.linear, piece->given.angular);
    array_free(&pieces.all);
    array_free(&pieces.refunds);
    map_free(&pieces.by_body);
}
