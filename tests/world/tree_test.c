#include "base/random.h"
#include "tests/world/build.h"

#include <stdio.h>
#include <string.h>

Test(clone, inner_references_follow_the_copy_and_outer_ones_stay) {
    World *world = weightless_world();
    Instance *model = add(world, &model_class, world->workspace);
    Part *inner = cube(world, vec3(1, 2, 3), false), *outer = cube(world, VEC3_ZERO, true);
    world_set_parent(world, &inner->instance, model, NULL);
    world_set_parent(world, join(world, &rope_class, inner, outer), model, NULL);
    world_set_attribute(world, model, "own", value_reference(inner->instance.id), NULL);
    set(world, inner, "velocity", value_vector(vec3(4, 5, 6)));
    Instance *copy = world_clone(world, model, NULL);
    const Instance *part = world_find(world, copy, "Part"), *rope = world_find(world, copy, "RopeConstraint");
    expect(copy->parent == NO_INDEX && part != &inner->instance);
    expect(instance_id_equal(get(world, rope, "part0").reference, part->id));
    expect(instance_id_equal(get(world, rope, "part1").reference, outer->instance.id));
    expect(instance_id_equal(world_get_attribute(copy, "own").reference, part->id));
    world_set_parent(world, copy, world->workspace, NULL);
    expect_vec3(position_of(world, (const Part *)part), vec3(1, 2, 3), 0);
    expect_vec3(velocity_of(world, (const Part *)part), vec3(4, 5, 6), 0);
    world_free(world);
}

Test(clone, carries_a_mass_only_if_it_was_set) {
    World *world = weightless_world();
    Part *part = cube(world, VEC3_ZERO, false);
    Instance *plain = world_clone(world, &part->instance, NULL);
    set(world, part, "mass", value_number(3));
    Instance *heavy = world_clone(world, &part->instance, NULL);
    set(world, plain, "size", value_vector(vec3_splat(1)));
    expect_near(get(world, plain, "mass").number, 1, 0);
    expect_near(get(world, heavy, "mass").number, 3, 0);
    expect(!world_clone(world, world->workspace, NULL));
    world_free(world);
}

Test(schema, every_class_fits_its_limits_and_clones_with_its_defaults) {
    World *world = weightless_world();
    for (const Class *const *each = world_classes; *each; each++) {
        const Class *class = *each;
        expect(class_property_count(class) <= CLASS_MAX_PROPERTIES && class->doc);
        for (uint32_t i = 0; i < class_property_count(class); i++) {
            const Property *row = class_property(class, i);
            expect(row->doc && class_find_property(class, row->name, NULL) == row);
        }
        if (!(class->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN)))
            expect(world_clone(world, add(world, class, world->workspace), NULL));
    }
    steps(world, 2);
    world_free(world);
}

Test(tree, a_mover_whose_goal_is_destroyed_waits_until_it_is_given_another) {
    World *world = weightless_world();
    Part *goal = cube(world, vec3(0, 9, 0), true);
    Instance *mover = join(world, &align_position_class, cube(world, VEC3_ZERO, false), goal);
    world_step(world);
    world_destroy(world, &goal->instance);
    world_collect(world);
    expect(!get(world, mover, "active").boolean);
    set(world, mover, "part1", VALUE_NIL);
    expect(get(world, mover, "active").boolean);
    world_free(world);
}

Test(paths, an_ordinal_finds_its_namesake_through_any_edits) {
    World *world = weightless_world();
    Instance *parents[] = {world->workspace, world->storage}, *all[40] = {0};
    Random random = {1};
    for (int round = 0; round < 3000; round++) {
        Instance **one = &all[random_bits(&random) % COUNT_OF(all)], *parent = parents[random_bits(&random) % 2];
        switch (*one ? random_bits(&random) % 4 : 4) {
        case 0: world_rename(world, *one, round % 2 ? "A" : "Folder", NULL); break;
        case 1: world_set_parent(world, *one, parent, NULL); break;
        case 2:
            world_set_ordinal(world, *one, 1 + random_bits(&random) % 20);
            world_sort_namesakes(world);
            break;
        case 3:
            world_destroy(world, *one);
            world_collect(world);
            *one = NULL;
            break;
        default: *one = add(world, &folder_class, parent);
        }
        uint32_t numbered = 0;
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            if (!all[i]) continue;
            char path[32];
            snprintf(path, sizeof path, "%s#%u", all[i]->name, all[i]->ordinal);
            if (world_find(world, world_at(world, all[i]->parent), path) != all[i]) cr_assert_fail("lost %s", path);
            numbered++;
        }
        if (world->ordinals.count > numbered) cr_assert_fail("the index leaks");
    }
    expect(!world_find(world, world->workspace, "Folder#0") && !world_find(world, world->workspace, "A#4294967297"));
    world_free(world);
}
