/* A character's proxy: a loose, upright capsule that stands in for it in the physics, while something is about to hit
 * it or is joined to it. The mover decides where the character is, and the proxy is put back there after each step.
 * It is a Part, so that welds and joints need no second kind of end, but it is in no tree and is shown to nobody. */
#pragma once

#include "world/assembly.h"
#include "world/character/character.h"

typedef struct Proxy {
    Part part;
    InstanceId character;
} Proxy;

/* The character for its proxy, also one that has been destroyed, and anything else as it is. */
static inline const Instance *world_shown_as(const World *world, const Instance *instance) {
    bool is_proxy = instance && (instance->class->flags & CLASS_PROXY);
    return is_proxy ? world_remains(world, ((const Proxy *)instance)->character) : instance;
}

/* Its proxy while that is in the physics, and the root of all that is welded to it. */
static inline Part *character_active_proxy(const Character *character) {
    Part *proxy = character->proxy;
    return proxy && proxy->body.generation && world_part_root(NULL, proxy) == proxy ? proxy : NULL;
}

/* Made when it is first asked for. NULL only if the world is full then. */
Part *proxy_of(World *world, Character *character);
/* Puts it into the physics by the next flush, or takes it out. It has the character's present shape and mass. */
void proxy_activate(World *world, Character *character);
void proxy_deactivate(World *world, Character *character);
/* Destroys those whose characters are gone. */
void proxies_collect(World *world);
