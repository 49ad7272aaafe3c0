#include "server/game/explosions.h"

#include "world/assembly_state.h"
#include "world/character/proxy.h"
#include "world/classes/explosion.h"
#include "world/classes/terrain.h"
#include "world/constraint.h"
#include "world/query.h"

enum {
    SHOWN_TICKS = 5,       /* more than lie between two snapshots */
    WORK_PER_TICK = 50000, /* in parts and characters looked at; further blasts wait for the next tick */
    WORK_BLAST = 10,
};

/* Nothing is thrown faster than this many times √(pressure / the density of water). */
#define WIND_SPEED 3.0f

typedef struct Victim {
    Instance *instance;
    float distance; /* to its surface */
    Vec3 point;     /* where it is pushed */
} Victim;

typedef struct Blast {
    World *world;
    const Explosion *explosion;
    Vec3 center;
    Array(Victim) victims;
    uint32_t work;
} Blast;

static float reach_of(const Explosion *explosion) { return max_f(explosion->blast_radius, explosion->break_radius); }

static float distance_to(const Blast *blast, const PhysPlaced *placed) {
    PhysShape dot = {PHYS_SPHERE, vec3_splat(0.01f * world_stud(blast->world))};
    float distance = phys_placed_distance(blast->world->physics, placed, &dot, (Pose){blast->center, QUAT_IDENTITY},
                                          reach_of(blast->explosion));
    return distance > 0 ? distance + dot.half.x : 0;
}

/* The push lands halfway between its middle and its nearest side, so that a long part is turned. */
static void note_victim(void *context, const PhysPlaced *placed) {
    Blast *blast = context;
    Instance *instance = world_instance(blast->world, instance_id_unpack(placed->user));
    blast->work++;
    if (instance->class == &terrain_class || (placed->filter.flags & PHYS_FLUID)) return;
    float distance = distance_to(blast, placed);
    Vec3 half = placed->shape.half;
    Vec3 nearest = vec3_max(vec3_min(pose_unapply(placed->pose, blast->center), half), vec3_neg(half));
    if (distance <= reach_of(blast->explosion))
        array_push(&blast->victims, (Victim){instance, distance, pose_apply(placed->pose, vec3_scale(nearest, 0.5f))});
}

static int compare_victims(const void *first, const void *second) {
    const Victim *a = first, *b = second;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return (a->instance->age > b->instance->age) - (a->instance->age < b->instance->age);
}

typedef struct Sight {
    const World *world;
    const Instance *target; /* a part or a character */
} Sight;

/* Neither the target nor what is welded to it hides it. */
static bool may_hide(void *context, const Instance *instance) {
    const Sight *sight = context;
    const Part *target = world_part(sight->world, sight->target->id), *part = (const Part *)instance;
    if (!target) return world_shown_as(sight->world, &world_part_root(sight->world, part)->instance) != sight->target;
    return part != target && !(part_is_loose(part) && part->assembly == target->assembly);
}

/* A character is hidden only if its head and its feet are too. */
static bool is_hidden(Blast *blast, const Victim *victim) {
    QueryOptions options = query_cast_options();
    options.skip_characters = options.ignore_water = true;
    options.accept = may_hide, options.context = &(Sight){blast->world, victim->instance};
    const Character *character = world_character(blast->world, victim->instance->id);
    for (int i = 0; i < (character ? 3 : 1); i++) {
        Vec3 point = character ? vec3_add_scaled(character->state.position, UP,
                                                 0.4f * (float)(i - 1) * character->settings.params.height)
                               : victim->point;
        QueryHit hit;
        blast->work += WORK_BLAST;
        world_raycast(blast->world, blast->center, vec3_sub(point, blast->center), &options, &hit, NULL);
        if (!hit.instance) return false;
    }
    return true;
}

static void find_victims(Blast *blast) {
    World *world = blast->world;
    Aabb box = aabb_around(blast->center, vec3_splat(reach_of(blast->explosion)));
    blast->victims.count = 0;
    blast->work += WORK_BLAST + world->crowd->members.count / 16;
    phys_gather(world->physics, box, (PhysFilter){UINT32_MAX, UINT32_MAX, .flags = PHYS_IN_EVERY_GROUP}, note_victim,
                blast);
    crowd_refresh(world);
    array_each(const PhysPlaced, placed, &world->crowd->shapes)
        if (aabb_overlaps(box, aabb_around(placed->pose.position, placed->shape.half))) note_victim(blast, placed);
    uint32_t kept = 0;
    array_each(const Victim, victim, &blast->victims)
        if (!blast->explosion->blocked_by_walls || !is_hidden(blast, victim)) blast->victims.items[kept++] = *victim;
    blast->victims.count = kept;
    if (kept) qsort(blast->victims.items, kept, sizeof(Victim), compare_victims);
}

/* A joint lies at a pivot. A weld lies in both its parts. */
static bool is_within_break(const Blast *blast, const Constraint *constraint) {
    const ConstraintClass *kind = constraint_kind(constraint);
    bool weld = kind->welds;
    if (!constraint->ends[0] || !constraint->enabled || kind->mover || !(weld || kind->describe)) return false;
    float distances[2];
    for (int end = 0; end < 2; end++) {
        PhysPlaced placed = phys_collider_placed(blast->world->physics, constraint->ends[end]->collider);
        distances[end] =
            weld ? distance_to(blast, &placed)
                 : vec3_distance(pivoted_world_frame(blast->world, (const Pivoted *)constraint, end).position,
                                 blast->center);
    }
    return (weld ? max_f : min_f)(distances[0], distances[1]) <= blast->explosion->break_radius;
}

static void break_joints(Blast *blast, GameEvents *events) {
    array_each(const Victim, victim, &blast->victims) {
        const Part *part = world_part(blast->world, victim->instance->id);
        if (victim->distance > blast->explosion->break_radius) break;
        for (const ConstraintLink *link = part ? part->links : NULL; link; link = link->next) {
            blast->work++;
            if (!is_within_break(blast, link->constraint)) continue;
            constraint_break(blast->world, link->constraint);
            array_push(&events->queue, (GameEvent){EVENT_BROKE, link->constraint->instance.id});
        }
    }
    world_flush(blast->world);
}

/* The area of its box as seen along `way`, less what the shape leaves empty of that. */
static float area_of(const PhysShape *shape, Vec3 way) {
    Vec3 half = shape->half, faces = vec3(half.y * half.z, half.x * half.z, half.x * half.y);
    if (shape->kind == PHYS_SPHERE) return PI_F * faces.x;
    float filled = min_f(phys_shape_mass(shape).mass / (8 * half.x * faces.x), 1);
    return 4 * vec3_dot(vec3_abs(way), faces) * sqrtf(filled);
}

static Vec3 way_to(const Blast *blast, const Victim *victim) {
    return vec3_unit_or(world_flatten(blast->world, vec3_sub(victim->point, blast->center)), UP);
}

/* The change of velocity that it would give this area and mass alone. */
static Vec3 throw_of(const Blast *blast, const Victim *victim, float area, float mass) {
    const Explosion *explosion = blast->explosion;
    area = min_f(area, PI_F * explosion->blast_radius * explosion->blast_radius);
    float wind = WIND_SPEED * sqrtf(explosion->blast_pressure / (blast->world->def.metric ? 1000 : 1));
    float share = 1 - victim->distance / explosion->blast_radius;
    return vec3_scale(way_to(blast, victim),
                      share * min_f(explosion->blast_pressure * area * TICK_SECONDS / mass, wind));
}

static void hit_character(const Blast *blast, const Victim *victim, Characters *characters) {
    Character *character = (Character *)victim->instance;
    PhysShape capsule = mover_capsule(&character->settings.params);
    /* Its side counts from any direction, so that a blast underfoot is no weaker than one beside it. */
    Vec3 gain = throw_of(blast, victim, area_of(&capsule, vec3(1, 0, 0)),
                         character_inertia(blast->world, &character->settings.params));
    if (!vec3_is_zero(gain))
        character_set_velocity(blast->world, character, vec3_add(character_velocity(character), gain));
    float damage = blast->explosion->damage * (1 - victim->distance / blast->explosion->blast_radius);
    if (damage > 0 && character_take_damage(blast->world, character, damage))
        array_push(&characters->events, (CharacterEvent){CHARACTER_DAMAGED, victim->instance->id, .amount = damage});
}

static void hit_part(const Blast *blast, const Victim *victim) {
    Part *part = (Part *)victim->instance;
    if (part->anchored || part->weightless || blast->explosion->blast_pressure <= 0) return;
    PhysShape shape = part_shape(part);
    Vec3 facing = quat_unrotate(world_part_pose(blast->world, part).orientation, way_to(blast, victim));
    Vec3 gain = throw_of(blast, victim, area_of(&shape, facing), part_mass(part));
    world_part_apply_impulse(blast->world, part, vec3_scale(gain, part_mass(part)), &victim->point);
}

static void set_off(Blast *blast, Explosion *explosion, Characters *characters, GameEvents *events) {
    blast->explosion = explosion;
    blast->center = world_flatten(blast->world, explosion->position);
    explosion->exploded_tick = blast->world->tick + 1;
    explosion->instance.unsaved = true;
    find_victims(blast);
    if (explosion->break_radius > 0) break_joints(blast, events);
    array_each(const Victim, victim, &blast->victims) {
        if (victim->distance >= explosion->blast_radius) break;
        if (victim->instance->class == &character_class)
            hit_character(blast, victim, characters);
        else
            hit_part(blast, victim);
        array_push(&events->queue,
                   (GameEvent){EVENT_HIT, explosion->instance.id, victim->instance->id, .distance = victim->distance});
    }
    world_flush(blast->world);
}

void explosions_step(Characters *characters, World *world, GameEvents *events) {
    Blast blast = {world};
    Array(InstanceId) spent = {0};
    uint32_t kept = 0;
    array_each(const InstanceId, id, &world->explosions) {
        Explosion *explosion = (Explosion *)world_instance(world, *id);
        if (!explosion || !(explosion->listed = explosion->instance.active)) continue;
        if (!explosion->exploded_tick && blast.work < WORK_PER_TICK) set_off(&blast, explosion, characters, events);
        if (explosion->exploded_tick && world->tick + 1 >= explosion->exploded_tick + SHOWN_TICKS)
            array_push(&spent, *id);
        world->explosions.items[kept++] = *id;
    }
    world->explosions.count = kept;
    array_each(const InstanceId, id, &spent)
        if (world_instance(world, *id)) world_destroy(world, world_instance(world, *id));
    world_flush(world);
    array_free(&spent);
    array_free(&blast.victims);
}
