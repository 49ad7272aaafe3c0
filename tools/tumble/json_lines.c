#include "tools/tumble/json_lines.h"

#include <stdio.h>

void json_print_string(const char *text) {
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '"' || *c == '\\')
            printf("\\%c", *c);
        else if (*c < ' ')
            printf("\\u%04x", *c);
        else
            putchar(*c);
    }
    putchar('"');
}

void json_print_vector(Vec3 v) { printf("[%.9g,%.9g,%.9g]", v.x, v.y, v.z); }

void json_print_pose(Pose pose) {
    Quat q = pose.orientation;
    fputs("\"position\": ", stdout);
    json_print_vector(pose.position);
    printf(", \"orientation\": [%.9g,%.9g,%.9g,%.9g]", q.x, q.y, q.z, q.w);
}
