/* Welds as springs, each as stiff as the square of its strength, so that the load is shared with the least strain.
 * Conjugate gradients find the displacements. Each round spreads a load one weld further, and the caller routes what a
 * large cluster leaves unspread. */
#include "base/four.h"
#include "world/weld_network.h"

enum { FEWEST_ROUNDS = 16, MOST_ROUNDS = 48, WELD_ROUNDS = 40000, THOROUGH_FACTOR = 12 };

#define CONVERGED 1e-7        /* of the squared residual */
#define WEAKEST_SHARE 0.03f   /* of the strongest weld's strength, to keep the system well conditioned */
#define UNLIMITED_FACTOR 4.0f /* how much stronger a weld counts in a way that it cannot break */

typedef struct Stiffness {
    float linear, angular;
} Stiffness;

/* A Wrench in vector registers, with 0 in each fourth lane. It also stands for a displacement and a rotation. */
typedef struct WrenchLanes {
    Four linear, angular;
} WrenchLanes;

typedef struct Spring {
    Four arms[2];
    uint32_t places[2]; /* the ground's follows the last node's */
    Stiffness stiffness;
} Spring;

typedef struct Point {
    WrenchLanes direction, reaction, moved, residual;
    Stiffness diagonal, compliance; /* the second is the inverse of the first */
} Point;

static Four to_lanes(Vec3 v) { return (Four){v.x, v.y, v.z, 0}; }
static Vec3 from_lanes(Four v) { return (Vec3){v[0], v[1], v[2]}; }
static Four yzx(Four v) { return (Four){v[1], v[2], v[0], v[3]}; }
static Four cross(Four a, Four b) { return yzx(a * yzx(b) - yzx(a) * b); }

static float strength_of(const WeldEdge *edge) {
    return edge->weld->break_force > 0 ? edge->weld->break_force
                                       : UNLIMITED_FACTOR * edge->weld->break_torque / edge->lever;
}

static Stiffness stiffness_of(const WeldEdge *edge, float strongest) {
    float strength = strength_of(edge), reach = edge->lever;
    if (strength > 0 && edge->weld->break_torque > 0)
        reach = clamp_f(edge->weld->break_torque / strength, edge->lever / UNLIMITED_FACTOR,
                        edge->lever * UNLIMITED_FACTOR);
    else if (strength > 0)
        reach *= UNLIMITED_FACTOR;
    float share = strength > 0 ? max_f(strength / strongest, WEAKEST_SHARE) : UNLIMITED_FACTOR;
    return (Stiffness){share * share, share * share * reach * reach};
}

static void make_springs(const WeldNetwork *network, Spring *springs, Point *points) {
    float strongest = 0;
    for (uint32_t i = 0; i < network->strained.count; i++)
        strongest = max_f(strongest, strength_of(weld_edge_at(network, i)));
    for (uint32_t i = 0; i < network->strained.count; i++) {
        const WeldEdge *edge = weld_edge_at(network, i);
        Stiffness own = springs[i].stiffness = stiffness_of(edge, strongest);
        for (int end = 0; end < 2; end++) {
            uint32_t node = edge->nodes[end];
            springs[i].places[end] = node == GROUND_NODE ? network->order.count : network->nodes.items[node].place;
            springs[i].arms[end] = to_lanes(edge->arms[end]);
            Stiffness *diagonal = &points[springs[i].places[end]].diagonal;
            diagonal->linear += own.linear;
            diagonal->angular += own.angular + own.linear * vec3_length_squared(edge->arms[end]);
        }
    }
}

/* What the spring gives its first end. */
static inline WrenchLanes pull(const Spring *spring, const WrenchLanes *a, const WrenchLanes *b) {
    Four stretch = b->linear + cross(b->angular, spring->arms[1]) - (a->linear + cross(a->angular, spring->arms[0]));
    return (WrenchLanes){stretch * spring->stiffness.linear, (b->angular - a->angular) * spring->stiffness.angular};
}

static double work(WrenchLanes a, WrenchLanes b) {
    Four linear = a.linear * b.linear, angular = a.angular * b.angular;
    return (double)(linear[0] + linear[1] + linear[2]) + (angular[0] + angular[1] + angular[2]);
}

static WrenchLanes guess(const Point *point) {
    return (WrenchLanes){point->residual.linear * point->compliance.linear,
                         point->residual.angular * point->compliance.angular};
}

static WrenchLanes plus(WrenchLanes a, WrenchLanes b, float factor) {
    return (WrenchLanes){a.linear + b.linear * factor, a.angular + b.angular * factor};
}

/* About the centre that is `arm` away. */
static WrenchLanes shifted(WrenchLanes wrench, Four arm) {
    return (WrenchLanes){wrench.linear, wrench.angular + cross(arm, wrench.linear)};
}

static void descend(const Spring *springs, uint32_t spring_count, Point *points, uint32_t count, uint32_t effort) {
    double size = 0, last = 0;
    for (Point *point = points; point < points + count; point++) size += work(point->residual, guess(point));
    double first = size;
    for (uint32_t round = 0; round < effort * MOST_ROUNDS && size > CONVERGED * first; round++) {
        if (round >= effort * FEWEST_ROUNDS && round * spring_count > effort * WELD_ROUNDS) return;
        for (Point *point = points; point < points + count; point++) {
            point->direction = plus(guess(point), point->direction, round ? (float)(size / last) : 0);
            point->reaction = (WrenchLanes){0};
        }
        for (const Spring *spring = springs; spring < springs + spring_count; spring++) {
            Point *a = &points[spring->places[0]], *b = &points[spring->places[1]];
            WrenchLanes wrench = pull(spring, &a->direction, &b->direction);
            a->reaction = plus(a->reaction, shifted(wrench, spring->arms[0]), -1);
            b->reaction = plus(b->reaction, shifted(wrench, spring->arms[1]), 1);
        }
        double curvature = 0;
        for (Point *point = points; point < points + count; point++)
            curvature += work(point->direction, point->reaction);
        /* All that is left is rounding, along which a loose cluster would drift without bound. */
        if (!(curvature > 1e-6 * size)) return;
        float step = (float)(size / curvature);
        last = size;
        size = 0;
        for (Point *point = points; point < points + count; point++) {
            point->moved = plus(point->moved, point->direction, step);
            point->residual = plus(point->residual, point->reaction, -step);
            size += work(point->residual, guess(point));
        }
    }
}

void weld_network_share(WeldNetwork *network, bool thorough) {
    uint32_t count = network->order.count, spring_count = network->strained.count;
    arena_reset(&network->scratch);
    Point *points = arena_take_zeroed(&network->scratch, count + 1, sizeof *points);
    Spring *springs = arena_take(&network->scratch, spring_count, sizeof *springs);
    make_springs(network, springs, points);
    for (uint32_t i = 0; i < count; i++) {
        Wrench excess = weld_node_at(network, i)->excess;
        points[i].residual = (WrenchLanes){to_lanes(excess.linear), to_lanes(excess.angular)};
        points[i].compliance = (Stiffness){1 / points[i].diagonal.linear, 1 / points[i].diagonal.angular};
    }
    descend(springs, spring_count, points, count, thorough ? THOROUGH_FACTOR : 1);
    for (uint32_t i = 0; i < spring_count; i++) {
        WrenchLanes wrench =
            pull(&springs[i], &points[springs[i].places[0]].moved, &points[springs[i].places[1]].moved);
        wrench = plus((WrenchLanes){0}, wrench, -1);
        weld_carry(network->nodes.items, weld_edge_at(network, i),
                   (Wrench){from_lanes(wrench.linear), from_lanes(wrench.angular)});
    }
}
