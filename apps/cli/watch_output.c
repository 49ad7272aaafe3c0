#include "apps/cli/watch_output.h"

#include "apps/cli/json_lines.h"
#include "world/world.h"

#include <inttypes.h>

static bool is_in_workspace(const TumbleClient *client, TumbleId instance) {
    while (instance && instance != tumble_workspace(client)) instance = tumble_parent(client, instance);
    return instance != 0;
}

/* Prints those of the class that are not anchored, the first behind `opening`. Returns how many are anchored. */
static unsigned print_poses(const TumbleClient *client, const char *class, const char *opening) {
    char path[WORLD_PATH_BYTES];
    unsigned anchored_count = 0;
    for (TumbleId id = tumble_next(client, 0); id; id = tumble_next(client, id)) {
        TumblePose pose;
        TumbleValue anchored;
        if (!tumble_is_a(client, id, class) || !is_in_workspace(client, id)) continue;
        tumble_property(client, id, "anchored", &anchored);
        anchored_count += anchored.integer != 0;
        if (anchored.integer || !tumble_latest_pose(client, id, &pose)) continue;
        const float *p = pose.position, *q = pose.orientation;
        tumble_path(client, id, path, sizeof path);
        fputs(opening, stdout);
        json_print_string(path);
        fputs(": {", stdout);
        json_print_pose((Pose){{p[0], p[1], p[2]}, {q[0], q[1], q[2], q[3]}});
        putchar('}');
        opening = ", ";
    }
    return anchored_count;
}

void watch_print(const TumbleClient *client, uint64_t tick) {
    printf("{\"tick\": %" PRIu64 ", \"parts\": {", tick);
    unsigned anchored_count = print_poses(client, "Part", "");
    print_poses(client, "Character", "}, \"characters\": {");
    printf("}, \"anchored\": %u}\n", anchored_count);
    fflush(stdout);
}
