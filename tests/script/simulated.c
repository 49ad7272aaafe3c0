#include "tests/script/simulated.h"

#include <string.h>
#include <unistd.h>

Sim *simulate(SimDef def, const char *const *sources) {
    char path[] = "/tmp/tumble-test-XXXXXX";
    FILE *to = fdopen(mkstemp(path), "w");
    fputs("{\"version\": 1, \"objects\": [", to);
    for (int i = 0; sources[i]; i++)
        fprintf(to, "%s{\"class\": \"Script\", \"name\": \"S%d\", \"source\": \"%s\"}", i ? ", " : "", i + 1,
                sources[i]);
    fputs("]}", to);
    fclose(to);
    def.world_path = path;
    Error err;
    Sim *sim = sim_create(&def, &err);
    unlink(path);
    cr_assert(sim, "%s", err.text);
    return sim;
}

const char *tick_lines(Sim *sim, const SimInput *input) {
    static char text[1 << 14];
    sim_tick(sim, input);
    const ScriptsReport *report = &sim_report(sim)->scripts;
    text[0] = 0;
    for (uint32_t i = 0; i < report->line_count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s: %s\n", report->lines[i].script,
                 report->lines[i].text);
    return text;
}
