/* The properties that say how a character moves and lives, and the StarterPlayer that holds their first values. */
#include "world/audience.h"
#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/rig/skeleton.h"

static Character *as_character(Instance *instance) {
    return instance->class == &character_class ? (Character *)instance : NULL;
}

static bool set_health(World *world, Instance *instance, Value value, Error *err) {
    (void)err;
    if (as_character(instance))
        character_set_health(world, as_character(instance), (float)value.number);
    else
        ((CharacterSettings *)instance)->health = (float)value.number;
    return true;
}

static bool set_max_health(World *world, Instance *instance, Value value, Error *err) {
    CharacterSettings *settings = (CharacterSettings *)instance;
    settings->max_health = (float)value.number;
    return settings->health <= settings->max_health || world_set_named(world, instance, "health", value, err);
}

static bool set_rig_template(World *world, Instance *instance, Value value, Error *err) {
    const Instance *template = value.type == TYPE_REFERENCE ? world_instance(world, value.reference) : NULL;
    if (template && !world_check_sent(world, template, err)) return false;
    uint32_t parts = 0;
    if (template)
        world_each_descendant(world, below, template) parts += class_is(below->class, &part_class);
    if (template && (!parts || parts > RIG_MAX_LIMBS))
        return fail(err, "a rig has 1 to %d parts, but %s has %u", RIG_MAX_LIMBS, template->name, parts);
    ((CharacterSettings *)instance)->rig_template = template ? template->id : NO_INSTANCE;
    return true;
}

static const char *const movement_names[] = {"server", "client", NULL};

#define MOVES(name, type, member) FIELD(name, type, CharacterSettings, params.member), .effects = 1
#define NUMBER(name, member, studs, meters, least, most)                                                               \
    MOVES(name, TYPE_NUMBER, member), .initial.number = (studs), .metric.number = (meters), RANGE(least, most),        \
                                      .flags = PROPERTY_REPLICATED | ((studs) != (meters) ? PROPERTY_METRIC : 0)
#define SPEED(name, member, studs, meters) NUMBER(name, member, studs, meters, 0, PHYS_MAX_SPEED)

// NOLINTBEGIN(misc-redundant-expression): most properties are the same in both units
static const Property settings_properties[] = {
    {NUMBER("height", height, 5, 1.8, 0.1, 1000), .doc = "Of its capsule, both ends included."},
    {NUMBER("radius", radius, 1, 0.3, 0.05, 500), .doc = "Of its capsule; at most half the height counts."},
    {NUMBER("mass", mass, HUMAN_MASS_STUDS, HUMAN_MASS_METERS, 0, 1e9),
     .doc = "What it weighs on loose parts, and meets blows with. With 0, loose parts pass through it."},
    {SPEED("walkSpeed", walk_speed, 16, 4.317), .doc = "Measured level, also on a slope."},
    {SPEED("jumpPower", jump_power, 50, 8.4), .doc = "Its speed at take-off."},
    {NUMBER("gravityScale", gravity_scale, 1, 3.26, -1000, 1000), .doc = "Multiplies gravity."},
    {NUMBER("sprintMultiplier", sprint_multiplier, 1.3, 1.3, 0, 100), .doc = "Of its speed while sprinting."},
    {NUMBER("sneakMultiplier", sneak_multiplier, 0.3, 0.3, 0, 100), .doc = "Of its speed while sneaking."},
    {NUMBER("stepHeight", step_height, 2, 0.6, 0, 1000), .doc = "The highest ledge that it walks up or down."},
    {NUMBER("slopeLimit", slope_limit, 45, 45, 0, 89), .doc = "The steepest slope that it stands on, in degrees."},
    {NUMBER("coyoteTime", coyote_time, 0.15, 0.15, 0, 4),
     .doc = "Seconds after leaving the ground in which it can still jump."},
    {NUMBER("jumpBuffer", jump_buffer, 0.15, 0.15, 0, 4), .doc = "Seconds for which a jump waits for the ground."},
    {NUMBER("groundAcceleration", ground_acceleration, 190, 52.2, 0, 1e7),
     .doc = "How fast it gains speed on foot, and changes it swimming or flying."},
    {NUMBER("groundDeceleration", ground_deceleration, 190, 52.2, 0, 1e7), .doc = "How fast it loses speed on foot."},
    {SPEED("airSpeed", air_speed, 16, 4.444), .doc = "The level speed that steering in the air can reach."},
    {NUMBER("airAcceleration", air_acceleration, 80, 3.64, 0, 1e7), .doc = "How fast it steers in the air."},
    {NUMBER("airDrag", air_drag, 1, 0.1516, 0, 1),
     .doc = "The share left after a second in the air of level speed that it does not steer for."},
    {NUMBER("fallDrag", fall_drag, 1, 0.6676, 0, 1), .doc = "The share of its falling speed left after a second."},
    {SPEED("climbSpeed", climb_speed, 10, 2.35), .doc = "On a `climbable` part."},
    {SPEED("swimSpeed", swim_speed, 12, 2.2), .doc = "In a `water` part."},
    {SPEED("flySpeed", fly_speed, 32, 10.9), .doc = "In the state flying."},
    {NUMBER("pushForce", push_force, 10000, 500, 0, 1e12), .doc = "On loose parts in its way; 0 is off."},
    {MOVES("followSlopes", TYPE_BOOL, follow_slopes), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .doc = "It stays on the ground down slopes and steps."},
    {MOVES("autoRotate", TYPE_BOOL, auto_rotate), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .doc = "It turns to face the way it goes."},
    {MOVES("collideWithCharacters", TYPE_BOOL, collide_with_characters), .flags = PROPERTY_REPLICATED,
     .doc = "Two characters block each other if either has this."},
    {MOVES("collisionGroup", TYPE_STRING, collision_group), .initial.string = "default", .flags = PROPERTY_REPLICATED,
     .doc = "As a Part's."},
    {MOVES("collisionLayers", TYPE_INTEGER, collision_layers), .initial.integer = UINT32_MAX,
     .flags = PROPERTY_REPLICATED, .doc = "As a Part's."},
    {MOVES("collisionMask", TYPE_INTEGER, collision_mask), .initial.integer = UINT32_MAX, .flags = PROPERTY_REPLICATED,
     .doc = "As a Part's."},
    {FIELD("movement", TYPE_STRING, CharacterSettings, movement), .initial.string = "server", .choices = movement_names,
     .flags = PROPERTY_REPLICATED,
     .doc = "Who moves a player's character. With `client`, the server checks each position that the client reports."},
    {FIELD("maxHealth", TYPE_NUMBER, CharacterSettings, max_health), .set = set_max_health, .initial.number = 100,
     .metric.number = 20, RANGE(0, 1e15), .flags = PROPERTY_REPLICATED | PROPERTY_METRIC,
     .doc = "The most health that it can have."},
    {FIELD("health", TYPE_NUMBER, CharacterSettings, health), .set = set_health, .initial.number = 100,
     .metric.number = 20, RANGE(0, 1e15), .flags = PROPERTY_REPLICATED | PROPERTY_METRIC,
     .doc = "At 0 it dies, and then stays at 0. No ForceField stops a write."},
    {FIELD("healthRegen", TYPE_NUMBER, CharacterSettings, health_regen), RANGE(0, 1e15),
     .doc = "Health that it gains each second."},
    {FIELD("respawnTime", TYPE_NUMBER, CharacterSettings, respawn_time), .initial.number = 5, RANGE(0, 1e9),
     .doc = "Seconds from its death until its player gets a new one."},
    {FIELD("rigged", TYPE_BOOL, CharacterSettings, rigged), .flags = PROPERTY_REPLICATED, .effects = 1,
     .doc = "It has animated limbs, which rays and casts hit in place of its capsule."},
    {FIELD("rigTemplate", TYPE_REFERENCE, CharacterSettings, rig_template), .set = set_rig_template,
     .target = &model_class, .flags = PROPERTY_REPLICATED,
     .doc = "A Model of parts and Motor6Ds that gives it its limbs. Nil is the default rig."},
};
// NOLINTEND(misc-redundant-expression)

const Class character_settings_class = {
    .name = "CharacterSettings",
    .base = &instance_class,
    .size = sizeof(CharacterSettings),
    .flags = CLASS_ABSTRACT,
    PROPERTIES(settings_properties),
    .doc = "How a character moves and lives.",
};

static const Property starter_properties[] = {
    {FIELD("autoSpawn", TYPE_BOOL, StarterPlayer, auto_spawn), .initial.boolean = true,
     .doc = "Off, a player gets a character only from `respawn`."},
    {FIELD("starterPack", TYPE_REFERENCE, StarterPlayer, starter_pack),
     .doc = "At each spawn, the player's backpack gets a copy of each child of this."},
};

const Class starter_player_class = {
    .name = "StarterPlayer",
    .base = &character_settings_class,
    .size = sizeof(StarterPlayer),
    .flags = CLASS_BUILT_IN | CLASS_SERVER_ONLY,
    PROPERTIES(starter_properties),
    .doc = "What each new character starts with: `starterPlayer` in a world file.",
};

StarterPlayer *world_starter_player(World *world) {
    Crowd *crowd = world->crowd;
    if (!world_instance(world, crowd->starter)) {
        const Instance *made = world_new(world, &starter_player_class, NULL);
        crowd->starter = made ? made->id : NO_INSTANCE;
    }
    return (StarterPlayer *)world_instance(world, crowd->starter);
}
