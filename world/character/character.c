#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/character/forces.h"
#include "world/character/proxy.h"
#include "world/classes/containers.h"
#include "world/classes/player.h"
#include "world/classes/terrain.h"
#include "world/constraint.h"
#include "world/rig/tool.h"

const char *const character_state_names[] = {"standing",         "running",  "jumping", "falling",
                                             "climbing",         "swimming", "flying",  "seated",
                                             "platformStanding", "dead",     NULL};

const char *const gait_names[] = {"idle", "walk", "run", "jump", "fall", "climb", "swim", "sit", "dead", NULL};

/* A weld that was made before a move holds its parts as they lay then. */
static void flush_welds(World *world, const Character *character) {
    if ((world->marked & EFFECT_JOINING) && character->settings.instance.active && !world->loading) world_flush(world);
}

void character_teleport(World *world, Character *character, Vec3 position) {
    MoverState *state = &character->state;
    flush_welds(world, character);
    seat_leave(world, character);
    state->rising = false;
    state->shove.speed = 0;
    state->carried = character->slip = VEC3_ZERO;
    mover_let_go(state);
    state->position = world_flatten(world, position);
    state->ground = NO_INSTANCE;
    state->coyote_ticks = 0;
    character->depth = position.z;
    character->jumps++;
    world->crowd->stale = true;
    proxy_follow(world, character, mover_velocity(state));
}

void character_face(World *world, Character *character, Vec3 direction) {
    flush_welds(world, character);
    character->state.facing = vec3_unit_or(level(direction), character->state.facing);
    world->crowd->stale = true;
    proxy_follow(world, character, mover_velocity(&character->state));
}

void character_set_velocity(World *world, Character *character, Vec3 velocity) {
    if (character->seat.generation) return;
    character->launch = vec3_limit_length(world_flatten(world, velocity), PHYS_MAX_SPEED * world_stud(world));
    character->launches += character->client_moved;
    character->slip = VEC3_ZERO;
    mover_set_velocity(&character->state, character->launch);
}

static void leave_state(World *world, Character *character) {
    seat_leave(world, character);
    if (character->state.state == STATE_CLIMBING) mover_let_go(&character->state);
    character->state.state = character->state.grounded ? STATE_STANDING : STATE_FALLING;
}

void character_set_health(World *world, Character *character, float health) {
    CharacterSettings *settings = &character->settings;
    if (character_is_dead(character)) return;
    settings->health = clamp_f(health, 0, settings->max_health);
    if (settings->health > 0 || !mover_allows(&character->state, STATE_DEAD)) return;
    leave_state(world, character);
    character->state.state = STATE_DEAD;
    character->died_tick = world->tick;
    world->crowd->stale = true;
}

bool character_take_damage(World *world, Character *character, float amount) {
    Instance *instance = &character->settings.instance;
    if (character_is_dead(character)) return false;
    world_each_child(world, child, instance)
        if (child->class == &force_field_class) return false;
    return world_set_named(world, instance, "health", value_number(character->settings.health - amount), NULL);
}

bool character_change_state(World *world, Character *character, CharacterState next) {
    MoverState *state = &character->state;
    if (character_is_dead(character) || !mover_allows(state, next)) return false;
    if (next == state->state) return true;
    if (next == STATE_DEAD)
        return world_set_named(world, &character->settings.instance, "health", value_number(0), NULL);
    leave_state(world, character);
    if (next == STATE_JUMPING) {
        Vec3 velocity = mover_velocity(state);
        character_set_velocity(world, character,
                               vec3(velocity.x, state->carried.y + character->settings.params.jump_power, velocity.z));
    }
    if (next == STATE_FLYING) mover_let_go(state);
    if (next == STATE_SEATED && !state->grounded) state->ground = NO_INSTANCE;
    if (next == STATE_JUMPING || next >= STATE_FLYING) state->state = next;
    return true;
}

void character_enable_state(World *world, Character *character, CharacterState which, bool enabled) {
    MoverState *state = &character->state;
    state->disabled = (uint16_t)((state->disabled & ~(1u << which)) | (unsigned)!enabled << which);
    if (!enabled && state->state == which && which >= STATE_CLIMBING && which != STATE_DEAD)
        leave_state(world, character);
    character_set_health(world, character, character->settings.health);
}

static const Character *self(const Instance *instance) { return (const Character *)instance; }
static const Part *floor_of(const World *world, const Instance *instance) {
    return self(instance)->state.grounded ? world_part(world, self(instance)->state.ground) : NULL;
}

static Value get_position(const World *world, const Instance *instance) {
    return value_vector(character_pose(world, self(instance)).position);
}
static Value get_cframe(const World *world, const Instance *instance) {
    return value_pose(character_pose(world, self(instance)));
}
static Value get_velocity(const World *world, const Instance *instance) {
    (void)world;
    return value_vector(character_velocity(self(instance)));
}
static Value get_move_direction(const World *world, const Instance *instance) {
    return value_vector(world_flatten(world, input_move(&self(instance)->used)));
}
static Value get_mode(const World *world, const Instance *instance) {
    (void)world;
    uint8_t state = self(instance)->state.state;
    return value_string(state <= STATE_FALLING ? "onFoot" : character_state_names[state]);
}
static Value get_floor_part(const World *world, const Instance *instance) {
    const Part *floor = floor_of(world, instance);
    return floor ? value_reference(floor->instance.id) : VALUE_NIL;
}
static Value get_floor_material(const World *world, const Instance *instance) {
    const Part *floor = floor_of(world, instance);
    if (floor && floor->instance.class == &terrain_class)
        return value_string(world_terrain_material(world, (const Terrain *)floor, self(instance)->state.position));
    return value_string(floor ? floor->material : "air");
}
static Value get_sit(const World *world, const Instance *instance) {
    (void)world;
    return value_bool(self(instance)->state.state == STATE_SEATED);
}
static Value get_platform_stand(const World *world, const Instance *instance) {
    (void)world;
    return value_bool(self(instance)->state.state == STATE_PLATFORM_STANDING);
}
static Value get_user_id(const World *world, const Instance *instance) {
    const Player *player = world_instance_of(world, self(instance)->player, &player_class);
    return value_integer(player ? (int64_t)player->user_id : 0);
}

static bool set_position(World *world, Instance *instance, Value value, Error *err) {
    (void)err;
    character_teleport(world, (Character *)instance, value.vector);
    return true;
}
static bool set_facing(World *world, Instance *instance, Value value, Error *err) {
    (void)err;
    character_face(world, (Character *)instance, value.vector);
    return true;
}
static bool set_cframe(World *world, Instance *instance, Value value, Error *err) {
    character_face(world, (Character *)instance, quat_rotate(value.pose.orientation, vec3(0, 0, -1)));
    return set_position(world, instance, value_vector(value.pose.position), err);
}
static bool set_velocity(World *world, Instance *instance, Value value, Error *err) {
    (void)err;
    character_set_velocity(world, (Character *)instance, value.vector);
    return true;
}

static bool switch_state(World *world, Character *character, CharacterState which, bool on) {
    if (on)
        character_change_state(world, character, which);
    else if (character->state.state == which)
        leave_state(world, character);
    return true;
}
static bool set_sit(World *world, Instance *instance, Value value, Error *err) {
    (void)err;
    return switch_state(world, (Character *)instance, STATE_SEATED, value.boolean);
}
static bool set_platform_stand(World *world, Instance *instance, Value value, Error *err) {
    (void)err;
    return switch_state(world, (Character *)instance, STATE_PLATFORM_STANDING, value.boolean);
}

static bool is_no_ragdoll(const Instance *instance) { return !self(instance)->ragdoll.generation; }

enum { READING = PROPERTY_DERIVED | PROPERTY_READ_ONLY };

/* Its pose reaches clients by the motion stream. */
static const Property character_properties[] = {
    {COMPUTED("position", TYPE_VECTOR, get_position, set_position), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = PROPERTY_POINT, .doc = "The centre of its capsule. A write teleports it."},
    {FIELD("facing", TYPE_VECTOR, Character, state.facing), .set = set_facing, .initial.vector = {0, 0, -1},
     .flags = PROPERTY_TURNS, .doc = "The level direction that it faces."},
    {COMPUTED("cframe", TYPE_POSE, get_cframe, set_cframe), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = PROPERTY_DERIVED, .doc = "Position and facing together."},
    {COMPUTED("velocity", TYPE_VECTOR, get_velocity, set_velocity), RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED),
     .flags = PROPERTY_TURNS, .doc = "In world space, with that of what carries it."},
    {FIELD("grounded", TYPE_BOOL, Character, state.grounded), .flags = READING, .doc = "It stands on something."},
    {FIELD("state", TYPE_STRING, Character, state.state), .choices = character_state_names, .initial.string = "falling",
     .flags = READING, .doc = "What it is doing."},
    {COMPUTED("mode", TYPE_STRING, get_mode, NULL), .initial.string = "onFoot", .flags = READING | PROPERTY_REPLICATED,
     .doc = "For clients to animate: its state, but onFoot for the first four, which its motion shows."},
    {COMPUTED("moveDirection", TYPE_VECTOR, get_move_direction, NULL), .flags = READING,
     .doc = "Where it is being steered, up to length 1."},
    {COMPUTED("floorPart", TYPE_REFERENCE, get_floor_part, NULL), .target = &part_class, .flags = READING,
     .doc = "What it stands on."},
    {COMPUTED("floorMaterial", TYPE_STRING, get_floor_material, NULL), .initial.string = "air", .flags = READING,
     .doc = "The material that it stands on, or air."},
    {FIELD("seatPart", TYPE_REFERENCE, Character, seat), .target = &seat_class, .flags = READING,
     .doc = "What it sits on."},
    {COMPUTED("sit", TYPE_BOOL, get_sit, set_sit), .flags = PROPERTY_DERIVED,
     .doc = "It is seated. Writing false stands it up, and true sits it down where it is."},
    {COMPUTED("platformStand", TYPE_BOOL, get_platform_stand, set_platform_stand), .is_set = is_no_ragdoll,
     .doc = "It takes no input, but still falls and is carried."},
    {FIELD("jump", TYPE_BOOL, Character, jump), .flags = PROPERTY_DERIVED,
     .doc = "Writing true presses jump for the next tick."},
    {COMPUTED("userId", TYPE_INTEGER, get_user_id, NULL), .flags = READING | PROPERTY_REPLICATED,
     .doc = "Its player's, or 0."},
    {FIELD("gait", TYPE_STRING, Character, gaits.gaits[0]), .choices = gait_names, .initial.string = "idle",
     .flags = READING | PROPERTY_REPLICATED,
     .doc = "The default track that its rig plays. It stays idle unless it is `rigged`."},
    {FIELD("tool", TYPE_REFERENCE, Character, tool), .target = &tool_class, .flags = READING | PROPERTY_REPLICATED,
     .doc = "The Tool that it holds."},
    {FIELD("ragdollBody", TYPE_REFERENCE, Character, ragdoll), .target = &ragdoll_class,
     .flags = READING | PROPERTY_REPLICATED, .doc = "The Model of its loose limbs, from `ragdoll` until `getUp`."},
};

static void create(World *world, Instance *instance) {
    ((Character *)instance)->told_state = STATE_FALLING;
    ((Character *)instance)->gaits.phase = gait_phase_of(instance->id.index);
    character_take_settings(world, (Character *)instance);
}

static void activate(World *world, Instance *instance) {
    Character *character = (Character *)instance;
    crowd_add(world, character);
    if (character->proxy) links_restart(world, character->proxy->links);
}

static void deactivate(World *world, Instance *instance) {
    seat_leave(world, (Character *)instance);
    proxy_deactivate(world, (Character *)instance);
    crowd_remove(world, (Character *)instance);
}

static void flush(World *world, Instance *instance, uint32_t effects) {
    (void)instance, (void)effects;
    world->crowd->stale = true;
}

static void release(World *world, Instance *instance) {
    (void)world;
    array_free(&((Character *)instance)->touches);
    memory_free(((Character *)instance)->referee);
}

const Class character_class = {
    .name = "Character",
    .base = &character_settings_class,
    .size = sizeof(Character),
    .flags = CLASS_CHARACTER,
    PROPERTIES(character_properties),
    .create = create,
    .activate = activate,
    .deactivate = deactivate,
    .flush = flush,
    .release = release,
    .doc = "An upright capsule that walks, steered by a player or a script. It is no Part.",
};

const Class force_field_class = {
    .name = "ForceField",
    .base = &instance_class,
    .size = sizeof(Instance),
    .doc = "As a child of a Character, it blocks `takeDamage`.",
};

const Class ragdoll_class = {
    .name = "Ragdoll",
    .base = &model_class,
    .size = sizeof(Model),
    .flags = CLASS_BUILT_IN,
    .doc =
        "A character's loose limbs, until it gets up. Clones and saves leave it out, and have the character standing.",
};

void character_take_settings(World *world, Character *character) {
    const Instance *starter = world_instance(world, world->crowd->starter);
    const Property *first = character_settings_class.properties;
    for (const Property *property = first; starter && property < first + character_settings_class.property_count;
         property++)
        world_set(world, &character->settings.instance, property, world_get(world, starter, property), NULL);
}
