/* A Terrain is an anchored Part whose shape is a height map. Its functions take X and Z in world space. */
#pragma once

#include "world/classes/part.h"

enum {
    TERRAIN_MAX_RESOLUTION = 1025,
    TERRAIN_MAX_POINTS = 1 << 23, /* of all the Terrains in a world that are shaped or painted */
};

typedef enum SculptMode { SCULPT_RAISE, SCULPT_LOWER, SCULPT_SMOOTH, SCULPT_FLATTEN } SculptMode;

typedef struct Terrain {
    Part part;
    uint32_t resolution;
    /* Each is empty, which stands for zeros, or has resolution² numbers. Material 0 is the part's own, and
     * n is terrain_materials[n - 1]. */
    NumberList heights, materials;
    const char *height_map, *material_map;
    uint32_t counted_points; /* its share of `World.terrain_points` */
    PhysGeometry *field;     /* made when it is first needed */
} Terrain;

extern const Class terrain_class;
/* Both end with NULL. */
extern const char *const terrain_materials[];
extern const char *const terrain_sculpt_modes[]; /* in the order of SculptMode */

static inline Terrain *world_terrain(const World *world, InstanceId id) {
    return world_instance_of(world, id, &terrain_class);
}

/* The Y of the surface. False beyond the border. */
bool world_terrain_height(World *world, const Terrain *terrain, float x, float z, float *height);
/* That of the grid point nearest to a point in world space. */
const char *world_terrain_material(const World *world, const Terrain *terrain, Vec3 point);

/* The edits check their arguments, wake what rests there, and tell observers with a CHANGE_PATCH. */

/* `strength` is a height for raising and lowering, and otherwise the share of the way to go, from 0 to 1.
 * It is full at the centre and fades to nothing at `radius`. */
bool world_terrain_sculpt(World *world, Terrain *terrain, float x, float z, float radius, float strength,
                          SculptMode mode, Error *err);
bool world_terrain_paint(World *world, Terrain *terrain, float x, float z, float radius, const char *material,
                         Error *err);
/* Hills from 0 to `hilliness` × size.y high. A seed gives the same ones on every machine. */
bool world_terrain_generate(World *world, Terrain *terrain, int64_t seed, float hilliness, Error *err);
/* Writes what a CHANGE_PATCH names, row by row, to any world: a copy too. It checks everything. */
bool world_terrain_patch(World *world, Terrain *terrain, const Property *property, ListPatch patch, NumberList numbers,
                         Error *err);

/* For the class's own files. */
enum { TERRAIN_PROPERTY_RESOLUTION, TERRAIN_PROPERTY_HEIGHTS, TERRAIN_PROPERTY_MATERIALS };
/* From world space to its own. In a flat world everything happens along its middle. */
Vec3 terrain_locate(World *world, const Terrain *terrain, float x, float z);

static inline double smoothstep(double t) { return t * t * (3 - 2 * t); }
