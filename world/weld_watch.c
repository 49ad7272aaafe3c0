#include "world/weld_watch.h"

#include "world/classes/containers.h"

bool weld_loads_wanted(const Part *part) {
    for (const ConstraintLink *link = part->links; link; link = link->next) {
        const Weld *weld = (const Weld *)link->constraint;
        if (link_welded_part(link) && (weld->break_force > 0 || weld->break_torque > 0 || weld->read)) return true;
    }
    return false;
}

void weld_loads_bear(World *world, Constraint *constraint) {
    if (constraint->bearing || !constraint_kind(constraint)->describe || !bears_on_welds(constraint)) return;
    constraint->bearing = true;
    array_push(&world->weld_loads->bearing, constraint->instance.id);
}

void weld_loads_watch(World *world, Part *part, bool watched) {
    if (part->reports_loads == watched) return;
    part->reports_loads = watched;
    world->weld_loads->watched += watched ? 1 : UINT32_MAX;
    for (const ConstraintLink *link = part->links; link; link = link->next) weld_loads_bear(world, link->constraint);
}

void weld_loads_review(World *world, const Part *part) { array_push(&world->weld_loads->reviews, part->instance.id); }

void weld_loads_review_all(World *world) {
    if (!world->weld_loads->watched) return;
    world_each_descendant(world, below, &world_workspace(world)->instance) {
        const Part *part = world_part(world, below->id);
        if (part && part->reports_loads) weld_loads_review(world, part);
    }
}

void weld_loads_push(World *world, const Part *part, Vec3 point, Vec3 impulse, Vec3 angular_impulse) {
    BlowArray *blows = &world->weld_loads->blows;
    /* A loop that pushes one part takes no more room than a single push. */
    if (!blows->count || !instance_id_equal(array_last(blows).part, part->instance.id))
        array_push(blows, (Blow){part->instance.id, NO_INSTANCE, point});
    Blow *blow = &array_last(blows);
    Vec3 turn = vec3_add(angular_impulse, vec3_cross(vec3_sub(point, blow->point), impulse));
    blow->wrench = (Wrench){vec3_add(blow->wrench.linear, impulse), vec3_add(blow->wrench.angular, turn)};
}
