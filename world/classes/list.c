/* Every class. */
#include "world/character/character.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"
#include "world/classes/controls.h"
#include "world/classes/explosion.h"
#include "world/classes/mesh_part.h"
#include "world/classes/part.h"
#include "world/classes/player.h"
#include "world/classes/script.h"
#include "world/classes/team.h"
#include "world/classes/terrain.h"
#include "world/rig/animator.h"
#include "world/rig/motor.h"
#include "world/rig/tool.h"

const Class *const world_classes[] = {
    &instance_class,
    &workspace_class,
    &storage_class,
    &folder_class,
    &model_class,
    &part_class,
    &mesh_part_class,
    &terrain_class,
    &collision_group_class,
    &attachment_class,
    &constraint_class,
    &pivoted_class,
    &jointed_class,
    &weld_class.class,
    &no_collision_class.class,
    &hinge_class.class,
    &spring_class.class,
    &rope_class.class,
    &rod_class.class,
    &ball_socket_class.class,
    &prismatic_class.class,
    &cylindrical_class.class,
    &universal_class.class,
    &rigid_class.class,
    &linear_velocity_class.class,
    &angular_velocity_class.class,
    &align_position_class.class,
    &align_orientation_class.class,
    &vector_force_class.class,
    &line_force_class.class,
    &torque_class.class,
    &lua_source_class,
    &script_class,
    &module_script_class,
    &remote_event_class,
    &players_class,
    &player_class,
    &character_settings_class,
    &starter_player_class,
    &character_class,
    &force_field_class,
    &ragdoll_class,
    &seat_class,
    &vehicle_seat_class,
    &spawn_location_class,
    &explosion_class,
    &motor_class.class,
    &animation_class,
    &animation_channel_class,
    &animation_marker_class,
    &animator_class,
    &animation_track_class,
    &tool_class,
    &backpack_class,
    &local_script_class,
    &input_action_class,
    &input_context_class,
    &camera_class,
    &team_class,
    &remote_function_class,
    NULL,
};
