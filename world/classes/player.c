#include "world/classes/player.h"

#include "world/character/character.h"
#include "world/classes/containers.h"
#include "world/classes/team.h"

static const Property players_properties[] = {
    {FIELD("sharedAttributes", TYPE_STRINGS, PlayerList, shared_attributes),
     .doc = "The names of those attributes of each Player that every client is sent."},
};

const Class players_class = {
    .name = "Players",
    .base = &instance_class,
    .size = sizeof(PlayerList),
    .flags = CLASS_BUILT_IN,
    PROPERTIES(players_properties),
    .doc = "Holds a Player for everyone who is playing.",
};

static Value get_user_id(const World *world, const Instance *instance) {
    (void)world;
    return value_integer((int64_t)((const Player *)instance)->user_id);
}

static Value get_look(const World *world, const Instance *instance) {
    (void)world;
    return value_vector(input_look(&((const Player *)instance)->input.mover));
}

static Value get_camera(const World *world, const Instance *instance) {
    const Player *player = (const Player *)instance;
    const Character *character = player->input.has_camera ? NULL : world_character(world, player->character);
    return value_vector(character ? character_pose(world, character).position : player->input.camera);
}

static Value get_field_of_view(const World *world, const Instance *instance) {
    (void)world;
    return value_number((double)((const Player *)instance)->input.lens.field_of_view / LENS_STEPS);
}

static Value get_viewport(const World *world, const Instance *instance) {
    (void)world;
    Lens lens = ((const Player *)instance)->input.lens;
    return value_vector(vec3(lens.width, lens.height, 0));
}

static const Property player_properties[] = {
    {COMPUTED("userId", TYPE_INTEGER, get_user_id, NULL), .flags = PROPERTY_READ_ONLY | PROPERTY_REPLICATED,
     .doc = "Tells players apart, whatever their names. Without a token it is negative, and unless they are a guest, "
            "new at each join."},
    {FIELD("character", TYPE_REFERENCE, Player, character), .target = &character_class,
     .flags = PROPERTY_READ_ONLY | PROPERTY_REPLICATED, .doc = "Nil without one. Each respawn makes a new one."},
    {FIELD("team", TYPE_REFERENCE, Player, team), .target = &team_class, .flags = PROPERTY_REPLICATED,
     .doc = "Nil without one. It decides where they next spawn."},
    {FIELD("respawnLocation", TYPE_REFERENCE, Player, respawn_location), .target = &part_class,
     .doc = "The part that they respawn on, in place of the next SpawnLocation."},
    {FIELD("ping", TYPE_NUMBER, Player, ping), .flags = PROPERTY_READ_ONLY, .doc = "Their round trip in seconds."},
    {COMPUTED("look", TYPE_VECTOR, get_look, NULL), .flags = PROPERTY_READ_ONLY,
     .doc = "The unit direction that they look in."},
    {COMPUTED("cameraPosition", TYPE_VECTOR, get_camera, NULL), .flags = PROPERTY_READ_ONLY,
     .doc =
         "Where their client says that its camera is, which may be anywhere; without one, their character's centre."},
    {COMPUTED("fieldOfView", TYPE_NUMBER, get_field_of_view, NULL), .flags = PROPERTY_READ_ONLY,
     .doc = "Their camera's, in degrees from bottom to top; 0 until their client tells of it."},
    {COMPUTED("viewportSize", TYPE_VECTOR, get_viewport, NULL), .flags = PROPERTY_READ_ONLY,
     .doc = "The width and height of their view in pixels, as X and Y."},
};

const Class player_class = {
    .name = "Player",
    .base = &instance_class,
    .size = sizeof(Player),
    .flags = CLASS_BUILT_IN,
    PROPERTIES(player_properties),
    .doc = "Someone who has joined to play. It is destroyed when they leave.",
};

bool attribute_is_shared(const World *world, const Instance *instance, const char *name) {
    if ((instance->class != &player_class && instance->class != &players_class) || instance->shared) return true;
    const PlayerList *list = instance->class == &player_class ? (const PlayerList *)world->players : NULL;
    for (uint32_t i = 0; list && i < list->shared_attributes.count; i++)
        if (strcmp(list->shared_attributes.items[i], name) == 0) return true;
    return false;
}
