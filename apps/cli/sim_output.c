#include "apps/cli/sim_output.h"

#include "apps/cli/json_lines.h"
#include "world/assembly.h"

#include <inttypes.h>

static void print_characters(const World *world) {
    const char *separator = "}, \"characters\": {";
    char path[WORLD_PATH_BYTES];
    array_each(Character *, member, &world->crowd->members) {
        const Character *character = *member;
        fputs(separator, stdout);
        json_print_string(world_path(world, &character->settings.instance, path));
        fputs(": {", stdout);
        json_print_pose(character_pose(world, character));
        fputs(", \"velocity\": ", stdout);
        json_print_vector(character_velocity(character));
        printf(", \"state\": \"%s\", \"grounded\": %s, \"health\": %.9g}",
               character_state_names[character->state.state], character->state.grounded ? "true" : "false",
               character->settings.health);
        separator = ", ";
    }
}

static void print_parts(const World *world) {
    printf("{\"tick\": %" PRIu64 ", \"parts\": {", world->tick);
    const char *separator = "";
    char path[WORLD_PATH_BYTES];
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        if (!part || part->anchored) continue;
        PhysVelocity velocity = world_part_velocity(world, part);
        fputs(separator, stdout);
        json_print_string(world_path(world, instance, path));
        fputs(": {", stdout);
        json_print_pose(world_part_pose(world, part));
        fputs(", \"velocity\": ", stdout);
        json_print_vector(velocity.linear);
        fputs(", \"angularVelocity\": ", stdout);
        json_print_vector(velocity.angular);
        printf(", \"sleeping\": %s}", world_part_sleeping(world, part) ? "true" : "false");
        separator = ", ";
    }
    print_characters(world);
    puts("}}");
}

static void print_events(const World *world, const GameEvents *events) {
    static const char *const names[] = {
        [EVENT_TOUCHED] = "touched", [EVENT_TOUCH_ENDED] = "touchEnded", [EVENT_BROKE] = "broke", [EVENT_HIT] = "hit"};
    char path[WORLD_PATH_BYTES];
    array_each(const GameEvent, event, &events->queue) {
        if (event->kind == EVENT_IMPACT) continue;
        printf("{\"tick\": %" PRIu64 ", \"event\": \"%s\", \"%s\": ", world->tick, names[event->kind],
               event->kind == EVENT_BROKE ? "constraint" : "part");
        json_print_string(world_path(world, world_remains(world, event->instance), path));
        if (event->kind != EVENT_BROKE) {
            fputs(", \"other\": ", stdout);
            json_print_string(world_path(world, world_remains(world, event->other), path));
        }
        puts("}");
    }
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void print_summary(const Sim *sim, SimOutput *output) {
    const World *world = sim_world(sim);
    unsigned parts = 0, awake = 0;
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        parts += part != NULL;
        awake += part && !part->anchored && !world_part_sleeping(world, part);
    }
    if (!output->step_ms.count) array_push(&output->step_ms, 0);
    qsort(output->step_ms.items, output->step_ms.count, sizeof(float), compare_floats);
    double total = 0;
    array_each(float, ms, &output->step_ms) total += *ms;
    printf("{\"summary\": {\"ticks\": %" PRIu64 ", \"parts\": %u, \"awake\": %u, \"stepMsMean\": %.6f, "
           "\"stepMsP99\": %.6f, \"stepMsMax\": %.6f, \"scriptMsMean\": %.6f, \"scriptObjects\": %" PRIu64 ", "
           "\"characterMsMean\": %.6f, \"hash\": \"%016" PRIx64 "\"}}\n",
           world->tick, parts, awake, total / output->step_ms.count,
           output->step_ms.items[(uint64_t)output->step_ms.count * 99 / 100], array_last(&output->step_ms),
           (double)output->script_ns * 1e-6 / output->step_ms.count, sim_report(sim)->scripts.objects,
           (double)output->character_ns * 1e-6 / output->step_ms.count, sim_hash(sim));
}

/* False if a script raised an error or was stopped. */
static bool print_script_lines(const ScriptsReport *report, SourceMaps *maps) {
    bool clean = true;
    for (const ScriptLine *line = report->lines; line && line < report->lines + report->line_count; line++) {
        if (line->kind != LINE_PRINT) {
            fprintf(stderr, "tick %" PRIu64 ": %s%s: %s\n", line->tick, line->kind == LINE_WARNING ? "warning: " : "",
                    line->script, source_maps_apply(maps, line->text));
            clean &= line->kind == LINE_WARNING;
            continue;
        }
        printf("{\"tick\": %" PRIu64 ", \"print\": ", line->tick);
        json_print_string(line->text);
        puts("}");
    }
    return clean;
}

void sim_output_tick(SimOutput *output, const Sim *sim) {
    const SimReport *report = sim_report(sim);
    if (!output->quiet) print_events(sim_world(sim), sim_events(sim));
    output->script_failed |= !print_script_lines(&report->scripts, &output->source_maps);
    array_push(&output->step_ms, (float)report->step_ns * 1e-6f);
    output->script_ns += report->script_ns;
    output->character_ns += report->character_ns;
    output->parts_printed = !output->quiet && output->every && sim_world(sim)->tick % (uint64_t)output->every == 0;
    if (output->parts_printed) print_parts(sim_world(sim));
}

void sim_output_finish(SimOutput *output, const Sim *sim) {
    if (!output->quiet && !output->parts_printed) print_parts(sim_world(sim));
    print_summary(sim, output);
    array_free(&output->step_ms);
    source_maps_free(&output->source_maps);
}
