/* Parts that characters sit on or appear on. */
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/character/forces.h"
#include "world/classes/team.h"

void seat_drive(World *world, Seat *seat, float throttle, float steer) {
    Instance *instance = &seat->part.instance;
    const VehicleSeat *vehicle = (const VehicleSeat *)seat;
    if (instance->class != &vehicle_seat_class) return;
    if (vehicle->throttle != throttle) world_set_named(world, instance, "throttle", value_number(throttle), NULL);
    if (vehicle->steer != steer) world_set_named(world, instance, "steer", value_number(steer), NULL);
}

void seat_take_input(World *world, InstanceId character, const PlayerInput *input) {
    const Character *sitter = world_character(world, character);
    Seat *seat = sitter ? (Seat *)world_instance(world, sitter->seat) : NULL;
    if (seat) seat_drive(world, seat, input_share(input->throttle), input_share(input->steer));
}

void seat_leave(World *world, Character *character) {
    Seat *seat = (Seat *)world_remains(world, character->seat);
    if (!seat) return;
    character->left_seat = character->seat;
    character->seat = seat->occupant = NO_INSTANCE;
    character->may_sit_tick = world->tick + SEAT_COOLDOWN_TICKS;
    if (character->state.state == STATE_SEATED) {
        character->state.state = STATE_FALLING;
        character->state.rising = true;
        mover_let_go(&character->state);
    }
    seat_drive(world, seat, 0, 0);
    character_notify(world, &seat->part.instance, "occupant");
}

bool seat_take(World *world, Seat *seat, Character *character) {
    if (seat->disabled || seat->occupant.generation || !seat->part.instance.active ||
        !character->settings.instance.active || character_is_dead(character) ||
        !mover_allows(&character->state, STATE_SEATED))
        return false;
    seat_leave(world, character);
    world_flush(world);
    Vec3 before = character->state.position;
    seat->occupant = character->settings.instance.id;
    character->seat = seat->part.instance.id;
    mover_seat(world, &character->settings.params, &seat->part, &character->state);
    character->state.carried = VEC3_ZERO;
    character->ground_jumps = seat->part.jumps;
    character->jumps += vec3_distance(before, character->state.position) > PART_MAX_TRAVEL * world_stud(world);
    world->crowd->stale = true;
    proxy_follow(world, character, VEC3_ZERO);
    character_notify(world, &seat->part.instance, "occupant");
    return true;
}

static void vacate(World *world, Instance *seat) {
    Character *occupant = world_character(world, ((Seat *)seat)->occupant);
    if (occupant) seat_leave(world, occupant);
}

static bool set_disabled(World *world, Instance *seat, Value value, Error *err) {
    (void)err;
    ((Seat *)seat)->disabled = value.boolean;
    if (value.boolean) vacate(world, seat);
    return true;
}

static const Property seat_properties[] = {
    {FIELD("disabled", TYPE_BOOL, Seat, disabled), .set = set_disabled, .flags = PROPERTY_REPLICATED,
     .doc = "Nobody can sit on it, and whoever does stands up."},
    {FIELD("occupant", TYPE_REFERENCE, Seat, occupant), .target = &character_class,
     .flags = PROPERTY_REPLICATED | PROPERTY_READ_ONLY, .doc = "Who sits on it."},
};

const Class seat_class = {
    .name = "Seat",
    .base = &part_class,
    .size = sizeof(Seat),
    PROPERTIES(seat_properties),
    .deactivate = vacate,
    .doc = "A character that touches it sits on its top, facing its -Z.",
};

static const Property vehicle_properties[] = {
    {FIELD("throttle", TYPE_NUMBER, VehicleSeat, throttle), RANGE(-1, 1), .flags = PROPERTY_DERIVED,
     .doc = "Its sitter's; 1 is forward. It returns to 0 when they leave."},
    {FIELD("steer", TYPE_NUMBER, VehicleSeat, steer), RANGE(-1, 1), .flags = PROPERTY_DERIVED,
     .doc = "Its sitter's; 1 is to the right. It returns to 0 when they leave."},
    {FIELD("maxSpeed", TYPE_NUMBER, VehicleSeat, max_speed), .initial.number = 25, .metric.number = 7,
     .flags = PROPERTY_METRIC, .doc = "Stored for scripts."},
    {FIELD("torque", TYPE_NUMBER, VehicleSeat, torque), .initial.number = 10, .doc = "Stored for scripts."},
    {FIELD("turnSpeed", TYPE_NUMBER, VehicleSeat, turn_speed), .initial.number = 1, .doc = "Stored for scripts."},
};

const Class vehicle_seat_class = {
    .name = "VehicleSeat",
    .base = &seat_class,
    .size = sizeof(VehicleSeat),
    PROPERTIES(vehicle_properties),
    .doc = "A Seat that shows its sitter's throttle and steer, for scripts and for the joints whose `seat` it is.",
};

static void open_spawn(World *world, Instance *spawn) { array_push(&world->crowd->spawns, spawn->id); }

static void close_spawn(World *world, Instance *spawn) { instance_ids_remove(&world->crowd->spawns, spawn->id); }

static const Property spawn_properties[] = {
    {FIELD("enabled", TYPE_BOOL, SpawnLocation, enabled), .initial.boolean = true,
     .doc = "Off, only players whose `respawnLocation` it is appear on it."},
    {FIELD("team", TYPE_REFERENCE, SpawnLocation, team), .target = &team_class, .flags = PROPERTY_REPLICATED,
     .doc = "Its players appear on it, and no others while there is a SpawnLocation without a team."},
};

const Class spawn_location_class = {
    .name = "SpawnLocation",
    .base = &part_class,
    .size = sizeof(SpawnLocation),
    PROPERTIES(spawn_properties),
    .activate = open_spawn,
    .deactivate = close_spawn,
    .doc = "Players' characters appear on its top, facing its -Z. Several take turns.",
};
