/* A Part is a collider. Its pose and velocity are read and written through world/assembly.h. */
#pragma once

#include "world/world.h"

#define PART_MAX_COORDINATE 1e7
#define PART_MIN_SIZE 0.001
#define PART_MAX_SIZE 1e5

typedef enum PartShape { SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_CAPSULE, SHAPE_CONE, SHAPE_WEDGE } PartShape;

typedef enum Ownership { OWNERSHIP_DRIVER, OWNERSHIP_AUTO, OWNERSHIP_SERVER } Ownership;
extern const char *const ownership_names[];
typedef enum PredictionMode { PREDICTION_AUTO, PREDICTION_ON, PREDICTION_OFF } PredictionMode;

/* What most parts of a large map leave at its default. */
typedef struct PartRare {
    PhysVelocity velocity; /* while it is anchored or out of the workspace */
    Vec3 linear_factor, angular_factor, surface_velocity;
    float linear_damping, angular_damping, gravity_scale, friction_weight, restitution_weight, rolling_friction;
    float mass_override; /* 0 for none */
    uint32_t collision_layers, collision_mask;
    InstanceId network_owner; /* a Player; see ownership.h */
    InstanceId motor;         /* the Motor6D that places it within its assembly, */
    Pose mount;               /* and its pose within the part that this holds */
    bool listed_as_driven;
    uint8_t ownership, prediction, friction_combine, restitution_combine;
    bool climbable, water;
    bool pooled; /* it is among the world's waters */
} PartRare;

typedef struct Part {
    Instance instance;
    Pose pose; /* in world space, but within its root while it has an assembly */
    Vec3 size;
    float density, friction, restitution, transparency;
    uint32_t color;
    float depth; /* its z in a flat world, while it has an assembly */
    const char *collision_group, *material;
    struct ConstraintLink *links;
    struct Assembly *assembly;
    struct Part *next_member, *previous_member;
    ColliderId collider;
    BodyId body;   /* its assembly's */
    uint32_t node; /* see weld_network.h */
    uint8_t shape;
    uint8_t jumps;        /* counts teleports, and wraps */
    uint16_t alterations; /* counts edits of its collider, and wraps */
    bool anchored, kinematic, massless, can_collide, can_touch, can_query, can_sleep;
    bool weightless : 1; /* it is massless, and its assembly can do without it */
    bool debris : 1;     /* it broke off something, and may yet pass a blow on to the rest */
    bool reports_impacts : 1, reports_loads : 1, visited : 1;

    bool is_character : 1;    /* it is a character's proxy: see world/character/proxy.h */
    bool mirrors_carried : 1; /* in a client's copy: the original goes with a character or with what is predicted */
    bool mirrors_loose : 1;   /* in a client's copy, where all parts are anchored: the original is not */
} Part;

_Static_assert(sizeof(Part) <= 232, "one byte more costs every part 16; PartRare may be the place");

/* What the next flush builds anew after a write. */
enum {
    EFFECT_COLLIDER = 1 << 0, /* the part's collider, by collider_def */
    EFFECT_BODY = 1 << 1,     /* its assembly's body, by assembly_body_def; only the root part's values count */
    EFFECT_ASSEMBLY = 1 << 2, /* the grouping of parts into assemblies */
};

extern const Class part_class;

/* NULL once destroyed, or if it is no part. */
static inline Part *world_part(const World *world, InstanceId id) { return world_instance_of(world, id, &part_class); }
static inline const PartRare *part_rare(const Part *part) { return part->instance.rare; }
static inline bool part_is_driven(const Part *part) { return part_rare(part)->motor.generation; }
PhysShape part_shape(const Part *part);
float part_mass(const Part *part);
/* Stores a velocity for when it next has a loose body. */
void part_keep_velocity(Part *part, PhysVelocity velocity);
