/* The integrals over a solid of 1, of each coordinate, and of each product of two. */
#pragma once

#include "physics/physics.h"

typedef struct Moments {
    double volume, first[3], second[3][3];
} Moments;

/* The fourth corner is `origin`, from which the moments are measured. */
static inline void moments_add_tetrahedron(Moments *moments, Vec3 origin, const Vec3 corners[3]) {
    double p[3][3], sum[3] = {0}, volume = 0;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < 3; i++) sum[i] += p[c][i] = (double)vec3_at(corners[c], i) - vec3_at(origin, i);
    for (int i = 0; i < 3; i++)
        volume += p[0][i] * (p[1][(i + 1) % 3] * p[2][(i + 2) % 3] - p[1][(i + 2) % 3] * p[2][(i + 1) % 3]) / 6;
    moments->volume += volume;
    for (int i = 0; i < 3; i++) {
        moments->first[i] += volume * sum[i] / 4;
        for (int k = 0; k < 3; k++)
            moments->second[i][k] +=
                volume / 20 * (sum[i] * sum[k] + p[0][i] * p[0][k] + p[1][i] * p[1][k] + p[2][i] * p[2][k]);
    }
}
