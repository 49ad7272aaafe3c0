#include "world/constraints/freedoms.h"
#include "world/weld_loads.h"

static Value get_force(const World *world, const Instance *weld) {
    return value_number(weld_loads_read(world, (const Weld *)weld)->force);
}
static Value get_torque(const World *world, const Instance *weld) {
    return value_number(weld_loads_read(world, (const Weld *)weld)->torque);
}

static const Property properties[] = {
    LOAD_PROPERTIES(Weld, get_force, get_torque),
};

const ConstraintClass weld_class = {
    {
        .name = "WeldConstraint",
        .base = &constraint_class,
        .size = sizeof(Weld),
        PROPERTIES(properties),
        .doc = "Makes two parts one rigid body, as they lie at the set-up.",
    },
    .takes_characters = true,
    .welds = true,
};
