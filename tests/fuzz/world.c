/* The world loader, the first ticks of what it accepts, and a save of that. After a form feed comes a file for the
 * world to include. */
#include "server/sim/sim.h"
#include "server/worldfile/save.h"
#include "tests/fuzz/frame.h"

#include <string.h>

enum { TICKS = 2 };

static void write_text(const char *name, const char *text) { fuzz_file(name, text, strlen(text)); }

/* Whatever runs can be saved, and the save runs. */
static void resume(const Sim *sim) {
    Error err;
    size_t length;
    char *text = save_text(sim_world(sim), sim_source(sim), &length, &err);
    Sim *resumed = text ? sim_create(&(SimDef){.world_path = fuzz_file("save.json", text, length)}, &err) : NULL;
    if (!resumed) fprintf(stderr, "%s\n", err.text);
    fuzz_require(resumed);
    sim_destroy(resumed);
    free(text);
}

/* The second text becomes the level. */
static void reload(Sim *sim, const uint8_t *bytes, size_t count) {
    SimInput input = {0};
    fuzz_file("world.json", bytes, count);
    sim_input_level(&input, "world.json", "mesh.obj\n", count % 2);
    sim_tick(sim, &input);
    sim_input_free(&input);
    resume(sim);
}

void fuzz_one(const uint8_t *bytes, size_t count) {
    const uint8_t *feed = memchr(bytes, '\f', count);
    size_t own = feed ? (size_t)(feed - bytes) : count;
    fuzz_file("other.json", bytes + own + (feed != NULL), count - own - (feed != NULL));
    write_text("main.lua", "workspace:add('Part', { anchored = false })");
    write_text("mesh.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n");
    Error err = {""};
    Sim *sim = sim_create(&(SimDef){.world_path = fuzz_file("world.json", bytes, own), .script_budget = 100000}, &err);
    fuzz_require(sim || err.text[0]);
    for (int tick = 0; sim && tick < TICKS; tick++) sim_tick(sim, NULL);
    if (sim) resume(sim);
    if (sim) reload(sim, bytes + own + (feed != NULL), count - own - (feed != NULL));
    sim_destroy(sim);
}

/* One object of a class, with every row that has a plain default, among things for it to name. */
static void seed_class(const Class *class, const char *workspace) {
    char *text = NULL;
    size_t length;
    FILE *to = open_memstream(&text, &length);
    fprintf(to,
            "{\"version\": 1, \"workspace\": {%s}, \"objects\": [{\"class\": \"Part\", \"name\": \"A\"},\n"
            "{\"class\": \"Part\", \"name\": \"B\", \"anchored\": false, \"position\": [1, 2, 0]},\n{\"class\": \"%s\"",
            workspace, class->name);
    for (uint32_t i = 0, references = 0; i < class_property_count(class); i++) {
        const Property *row = class_property(class, i);
        Value value = property_default(row, false);
        if ((row->flags & (PROPERTY_DERIVED | PROPERTY_READ_ONLY)) || row->is_set) continue;
        if (row->type == TYPE_BOOL) fprintf(to, ", \"%s\": %s", row->name, value.boolean ? "true" : "false");
        if (row->type == TYPE_NUMBER) fprintf(to, ", \"%s\": %g", row->name, value.number);
        if (row->type == TYPE_VECTOR)
            fprintf(to, ", \"%s\": [%g, %g, %g]", row->name, value.vector.x, value.vector.y, value.vector.z);
        if (row->choices) fprintf(to, ", \"%s\": \"%s\"", row->name, row->choices[0]);
        if (row->type == TYPE_REFERENCE && references < 2)
            fprintf(to, ", \"%s\": \"%c\"", row->name, 'A' + references++);
    }
    fputs("}]}", to);
    fclose(to);
    fuzz_seed(text, length);
    free(text);
}

void fuzz_make_seeds(void) {
    static const char linked[] =
        "{\"version\": 1, \"starterPlayer\": {\"height\": 4}, \"objects\": [\n"
        "{\"class\": \"Include\", \"file\": \"other.json\", \"rotation\": [0, 90, 0]}, // a comment\n"
        "{\"class\": \"Script\", \"file\": \"main.lua\", \"attributes\": {\"a\": {\"instance\": \"Include/Part#2\"},\n"
        "\"b\": {\"color\": \"#fff\"}, \"c\": {\"cframe\": [0, 0, 0, 0, 0, 0, 1]}, \"d\": \"\\u00e9\"}},\n"
        "{\"class\": \"MeshPart\", \"collisionMesh\": \"mesh.obj\", \"collisionFidelity\": \"hull\"},\n"
        "{\"class\": \"CollisionGroup\", \"name\": \"g\", \"ignores\": [\"g\"]},\n"
        "{\"class\": \"Terrain\", \"resolution\": 2, \"heights\": [0, 1, 2, 3], \"materials\": [0, 1, 2, 3]},\n"
        "{\"class\": \"Terrain\", \"resolution\": 5, \"generate\": {\"seed\": 7, \"hilliness\": 0.5}},]}\f"
        "{\"objects\": [{\"class\": \"Part\"}, {\"class\": \"Part\", \"anchored\": false}], \"storage\": []}";
    fuzz_seed(linked, sizeof linked - 1);
    fuzz_seed_files(SOURCE_ROOT "/tests/fixtures/save-1.json");
    fuzz_seed_files(SOURCE_ROOT "/configs/players/*_car.json");
    for (const Class *const *class = world_classes; *class; class ++) {
        if ((*class)->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN)) continue;
        seed_class(*class, "");
        seed_class(*class, "\"dimensions\": 2, \"units\": \"meters\"");
    }
}
