/* Welds as springs, each as stiff as the square of its strength, so that the load is shared with the least strain.
 * Conjugate gradients find the displacements. Each round spreads a load one weld further, and the caller routes what a
 * large cluster leaves unspread. */
#include "world/weld_network.h"

enum { FEWEST_ROUNDS = 16, MOST_ROUNDS = 48, WELD_ROUNDS = 40000, THOROUGH_FACTOR = 12 };

#define CONVERGED 1e-7        /* of the squared residual */
#define WEAKEST_SHARE 0.03f   /* of the strongest weld's strength, to keep the system well conditioned */
#define UNLIMITED_FACTOR 4.0f /* how much stronger a weld counts in a way that it cannot break */

typedef struct Stiffness {
    float linear, angular;
} Stiffness;

typedef struct Spring {
    uint32_t places[2]; /* the ground's follows the last node's */
    Vec3 arms[2];
    Stiffness stiffness;
} Spring;

/* A Wrench also stands for a displacement and a rotation. */
typedef struct Point {
    Wrench moved, residual, direction, reaction;
    Stiffness diagonal;
} Point;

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
            springs[i].arms[end] = edge->arms[end];
            Stiffness *diagonal = &points[springs[i].places[end]].diagonal;
            diagonal->linear += own.linear;
            diagonal->angular += own.angular + own.linear * vec3_length_squared(edge->arms[end]);
        }
    }
}

/* What the spring gives its first end. */
static Wrench pull(const Spring *spring, const Wrench *a, const Wrench *b) {
    Vec3 stretch = vec3_sub(vec3_add(b->linear, vec3_cross(b->angular, spring->arms[1])),
                            vec3_add(a->linear, vec3_cross(a->angular, spring->arms[0])));
    return (Wrench){vec3_scale(stretch, spring->stiffness.linear),
                    vec3_scale(vec3_sub(b->angular, a->angular), spring->stiffness.angular)};
}

static double work(Wrench a, Wrench b) { return (double)vec3_dot(a.linear, b.linear) + vec3_dot(a.angular, b.angular); }

static Wrench guess(const Point *point) {
    return (Wrench){vec3_scale(point->residual.linear, 1 / point->diagonal.linear),
                    vec3_scale(point->residual.angular, 1 / point->diagonal.angular)};
}

static Wrench plus(Wrench a, Wrench b, float factor) {
    return (Wrench){vec3_add_scaled(a.linear, b.linear, factor), vec3_add_scaled(a.angular, b.angular, factor)};
}

static void descend(const Spring *springs, uint32_t spring_count, Point *points, uint32_t count, uint32_t effort) {
    double first = 0, last = 0;
    for (uint32_t round = 0; round < effort * MOST_ROUNDS; round++) {
        if (round >= effort * FEWEST_ROUNDS && round * spring_count > effort * WELD_ROUNDS) return;
        double size = 0, curvature = 0;
        for (Point *point = points; point < points + count; point++) size += work(point->residual, guess(point));
        if (!round) first = size;
        if (!(size > CONVERGED * first)) return;
        for (Point *point = points; point < points + count; point++) {
            point->direction = plus(guess(point), point->direction, round ? (float)(size / last) : 0);
            point->reaction = (Wrench){0};
        }
        for (const Spring *spring = springs; spring < springs + spring_count; spring++) {
            Point *a = &points[spring->places[0]], *b = &points[spring->places[1]];
            Wrench wrench = pull(spring, &a->direction, &b->direction);
            wrench_add(&a->reaction, wrench, spring->arms[0], -1);
            wrench_add(&b->reaction, wrench, spring->arms[1], 1);
        }
        for (Point *point = points; point < points + count; point++)
            curvature += work(point->direction, point->reaction);
        /* All that is left is rounding, along which a loose cluster would drift without bound. */
        if (!(curvature > 1e-6 * size)) return;
        float step = (float)(size / curvature);
        for (Point *point = points; point < points + count; point++) {
            point->moved = plus(point->moved, point->direction, step);
            point->residual = plus(point->residual, point->reaction, -step);
        }
        last = size;
    }
}

void weld_network_share(WeldNetwork *network, bool thorough) {
    uint32_t count = network->order.count, spring_count = network->strained.count;
    arena_reset(&network->scratch);
    Point *points = arena_take_zeroed(&network->scratch, count + 1, sizeof *points);
    Spring *springs = arena_take(&network->scratch, spring_count, sizeof *springs);
    make_springs(network, springs, points);
    for (uint32_t i = 0; i < count; i++) points[i].residual = weld_node_at(network, i)->excess;
    descend(springs, spring_count, points, count, thorough ? THOROUGH_FACTOR : 1);
    for (uint32_t i = 0; i < spring_count; i++) {
        Wrench wrench = pull(&springs[i], &points[springs[i].places[0]].moved, &points[springs[i].places[1]].moved);
        weld_carry(network->nodes.items, weld_edge_at(network, i), plus((Wrench){0}, wrench, -1));
    }
}
