/* What characters and loose parts do to each other. A tick of a character is:
 *
 *     character_before_step, world_step, character_push, mover_step, proxy_follow
 *
 * Its weight is a payload of the body that it stands on. What it walks into gets a force. What comes at it, or is tied
 * to it, meets its proxy in the solver, and what that was given is passed on to the mover. */
#pragma once

#include "world/character/character.h"

/* The world is flushed. Adds the parts that move near it to `passers`. */
void character_before_step(World *world, Character *character, PasserArray *passers);
/* Adds a mass at a point of a part to the next step. */
void crowd_add_weight(World *world, const Part *ground, Vec3 anchor, float mass);
/* What it is on, or is jumping over; NULL for nothing. */
Part *character_floor(const World *world, const Character *character);
/* Its own, and that of what is welded to it. */
float character_total_mass(const World *world, const Character *character);
/* The part that bears its weight, with the mass and the point in the part's frame; NULL for none. */
const Part *character_weight(const World *world, const Character *character, Vec3 *anchor, float *mass);
/* These two are world_step's. */
void crowd_before_step(World *world);
void crowd_after_step(World *world);
/* All but the passers. It also passes what struck the character on to its floor. */
Push character_push(World *world, Character *character);
/* Brings its proxy, and what is welded to that, to its pose, with this velocity. */
void proxy_follow(World *world, const Character *character, Vec3 velocity);
