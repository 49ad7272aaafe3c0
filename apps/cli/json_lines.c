#include "apps/cli/json_lines.h"

void json_print_string(const char *text) { json_write_string(stdout, text); }

void json_print_vector(Vec3 v) { printf("[%.9g,%.9g,%.9g]", v.x, v.y, v.z); }

void json_print_pose(Pose pose) {
    Quat q = pose.orientation;
    fputs("\"position\": ", stdout);
    json_print_vector(pose.position);
    printf(", \"orientation\": [%.9g,%.9g,%.9g,%.9g]", q.x, q.y, q.z, q.w);
}
