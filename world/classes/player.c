#include "world/classes/player.h"

#include "world/classes/containers.h"

const Class players_class = {
    .name = "Players",
    .base = &instance_class,
    .size = sizeof(Instance),
    .flags = CLASS_BUILT_IN | CLASS_SERVER_ONLY,
    .doc = "Holds a Player for everyone who is playing.",
};

static Value get_user_id(const World *world, const Instance *instance) {
    (void)world;
    return value_integer((int64_t)((const Player *)instance)->user_id);
}

static const Property player_rows[] = {
    {COMPUTED("userId", TYPE_INTEGER, get_user_id, NULL), .flags = PROPERTY_READ_ONLY,
     .doc = "Tells players apart, whatever their names."},
};

const Class player_class = {
    .name = "Player",
    .base = &instance_class,
    .size = sizeof(Player),
    .flags = CLASS_BUILT_IN | CLASS_SERVER_ONLY,
    ROWS(player_rows),
    .doc = "Someone who has joined to play. It is destroyed when they leave.",
};
