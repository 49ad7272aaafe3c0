/* The public functions that give limbs and tracks. */
#include "client/api/guard.h"

#include "world/rig/animator.h"
#include "world/rig/skeleton.h"

static const Instance *copy_of(TumbleClient *client, TumbleId id) {
    if (!client->motors.wanted) {
        client->motors.wanted = true;
        motors_advance(client);
    }
    Colliders *colliders = &client->play.colliders;
    return colliders_sync(colliders, &client->replica) ? colliders_local(colliders, instance_id_unpack(id)) : NULL;
}

static double render_tick(const TumbleClient *client) {
    return fmax(0, client->timeline.render_time * client->ticks_per_second);
}

static TumbleId original_of(const TumbleClient *client, const Instance *copy) {
    return copy ? instance_id_pack(colliders_original(&client->play.colliders, copy->id)) : 0;
}

uint32_t tumble_limbs(TumbleClient *client, TumbleId id, TumbleLimb *limbs, uint32_t capacity) {
    GUARD(client, tumble_limbs(client, id, limbs, capacity));
    const Instance *copy = copy_of(client, id);
    const Character *character = copy && copy->class == &character_class ? (const Character *)copy : NULL;
    TumblePose drawn;
    if (!character || !character->settings.rigged || character->ragdoll.generation || !tumble_pose(client, id, &drawn))
        return 0;
    const World *world = client->play.colliders.world;
    const Property *shapes = class_find_property(&part_class, "shape", NULL);
    Skeleton skeleton;
    Layers layers;
    Pose poses[RIG_MAX_LIMBS], frame;
    skeleton.count = 0;
    skeleton_take(&skeleton, world, character);
    character_layers(world, character, render_tick(client), &layers);
    skeleton_pose(&skeleton, world, &layers, poses);
    memcpy(&frame, &drawn, sizeof frame);
    for (uint32_t i = 0; i < skeleton.count && i < capacity; i++) {
        const Limb *limb = &skeleton.limbs[i];
        Pose pose = pose_mul(frame, poses[i]);
        limbs[i] = (TumbleLimb){.part = original_of(client, (const Instance *)limb->part),
                                .name = limb->name,
                                .shape = shapes->choices[limb->shape],
                                .size = {limb->size.x, limb->size.y, limb->size.z},
                                .color = limb->color};
        memcpy(&limbs[i].pose, &pose, sizeof pose);
    }
    return skeleton.count;
}

uint32_t tumble_tracks(TumbleClient *client, TumbleId id, TumbleTrack *tracks, uint32_t capacity) {
    GUARD(client, tumble_tracks(client, id, tracks, capacity));
    const Instance *copy = copy_of(client, id);
    if (!copy) return 0;
    const World *world = client->play.colliders.world;
    Layers layers;
    if (copy->class == &character_class)
        character_layers(world, (const Character *)copy, render_tick(client), &layers);
    else
        animator_layers(world, animator_of(world, copy), render_tick(client), &layers);
    for (uint32_t i = 0; i < layers.count && i < capacity; i++) {
        const Layer *layer = &layers.items[i];
        tracks[i] = (TumbleTrack){.animation = original_of(client, (const Instance *)layer->animation),
                                  .name = layer->name,
                                  .time = layer->time,
                                  .weight = layer->weight,
                                  .priority = layer->priority};
    }
    return layers.count;
}
