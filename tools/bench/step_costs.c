/* Runs a world and prints, as one line of JSON, where a step's time goes, the heap it holds, and what rays cost. */
#include "base/clock.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "base/random.h"
#include "server/sim/sim.h"
#include "world/assembly.h"
#include "world/query.h"

#include <malloc.h>

enum { RAYS = 100000, RAY_ROUNDS = 7 };

#define RAY_LENGTH 100.0f

static size_t heap_bytes(void) {
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

static Aabb bounds_of_parts(const World *world) {
    Aabb bounds = {0};
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        if (part) bounds = aabb_union(bounds, aabb_around(world_part_pose(world, part).position, VEC3_ZERO));
    }
    return bounds;
}

/* From anywhere up to 30 studs above the map, rising by between the two slopes. */
static double best_ray_ms(World *world, float least_rise, float most_rise) {
    Aabb map = bounds_of_parts(world);
    uint64_t best = UINT64_MAX;
    for (int round = 0; round < RAY_ROUNDS; round++) {
        Random random = {(uint64_t)round};
        uint64_t began = clock_now_ns();
        for (int i = 0; i < RAYS; i++) {
            Vec3 origin, direction;
            origin.x = random_between(&random, map.min.x, map.max.x);
            origin.y = random_between(&random, 1, 30);
            origin.z = random_between(&random, map.min.z, map.max.z);
            direction.x = random_between(&random, -1, 1);
            direction.y = random_between(&random, least_rise, most_rise);
            direction.z = random_between(&random, -1, 1);
            QueryHit hit;
            world_raycast(world, origin, vec3_scale(vec3_unit(direction), RAY_LENGTH), NULL, &hit, NULL);
        }
        uint64_t took = clock_now_ns() - began;
        best = took < best ? took : best;
    }
    return (double)best * 1e-6;
}

int main(int argc, char **argv) {
    SimDef def = {0};
    int64_t ticks = 600, threads = 1;
    bool rays = false;
    const Flag flags[] = {
        {"WORLD", .type = FLAG_TEXT, .value = &def.world_path, .required = true, .help = "the world file"},
        {"--ticks", "N", FLAG_INTEGER, &ticks, 1, 1e8, .help = "steps to run (600)"},
        {"--threads", "T", FLAG_INTEGER, &threads, 1, JOB_POOL_MAX_THREADS, .help = "threads to step on (1)"},
        {"--rays", .type = FLAG_SWITCH, .value = &rays, .help = "then time 100,000 rays of 100 studs"},
    };
    int status;
    if (!flags_parse(&(CommandLine){"step-costs", "Measures a world.", flags, COUNT_OF(flags)}, argc - 1, argv + 1,
                     &status))
        return status;

    def.jobs = job_pool_create((uint32_t)threads);
    size_t heap_before = heap_bytes();
    Error err;
    Sim *sim = sim_create(&def, &err);
    if (!sim) {
        fprintf(stderr, "%s\n", err.text);
        job_pool_destroy(def.jobs);
        return EXIT_REFUSED;
    }
    double ms[PHYS_PHASE_COUNT] = {0};
    for (int64_t tick = 0; tick < ticks; tick++) {
        sim_tick(sim, NULL);
        for (int phase = 0; phase < PHYS_PHASE_COUNT; phase++)
            ms[phase] += (double)phys_world_phase_ns(sim_world(sim)->physics, phase) * 1e-6 / (double)ticks;
    }
    printf("{\"phaseMs\": {\"pairs\": %.4f, \"contacts\": %.4f, \"islands\": %.4f, \"solving\": %.4f, \"events\": "
           "%.4f}, \"heapBytes\": %zu",
           ms[PHYS_PAIRS], ms[PHYS_CONTACTS], ms[PHYS_ISLANDS], ms[PHYS_SOLVING], ms[PHYS_EVENTS],
           heap_bytes() - heap_before);
    /* A query takes in pending edits first, so it wants a world that it may change. There are none here. */
    World *world = (World *)sim_world(sim);
    if (rays)
        printf(", \"raysMs\": {\"any\": %.1f, \"downward\": %.1f}", best_ray_ms(world, -1, 1),
               best_ray_ms(world, -1, -0.5f));
    puts("}");
    sim_destroy(sim);
    job_pool_destroy(def.jobs);
    return EXIT_SUCCESS;
}
