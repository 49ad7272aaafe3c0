#include "world/classes/team.h"

#include "world/character/crowd.h"
#include "world/classes/containers.h"

static void enlist(World *world, Instance *team) { array_push(&world->crowd->teams, team->id); }

static void disband(World *world, Instance *team) { instance_ids_remove(&world->crowd->teams, team->id); }

static const Property team_properties[] = {
    {FIELD("color", TYPE_COLOR, Team, color), .initial.color = 0xffffff, .flags = PROPERTY_REPLICATED,
     .doc = "For clients to mark its players with."},
    {FIELD("autoAssign", TYPE_BOOL, Team, auto_assign), .initial.boolean = true,
     .doc = "A newcomer is put in the smallest of the teams that have this."},
};

const Class team_class = {
    .name = "Team",
    .base = &instance_class,
    .size = sizeof(Team),
    PROPERTIES(team_properties),
    .activate = enlist,
    .deactivate = disband,
    .doc = "A side that players are on. It counts while it is under `workspace`.",
};
