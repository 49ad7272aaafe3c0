#include "server/daemon/decomposer.h"

#include "base/thread.h"

static void *work(void *context) {
    Decomposer *decomposer = context;
    hull_cache_get(decomposer->cache, decomposer->order->file, decomposer->order->percent, NULL);
    decomposer->ended = true;
    return NULL;
}

void decomposer_poll(Decomposer *decomposer, const Sim *sim, SimInput *input) {
    if (decomposer->order && !decomposer->ended) return;
    if (decomposer->order) {
        sim_input_hulls(input, decomposer->order);
        decomposer_stop(decomposer);
        return;
    }
    decomposer->cache = sim_hull_cache(sim);
    decomposer->ended = false;
    decomposer->order = mesh_library_open_order(sim_world(sim)->meshes, &(uint32_t){0});
    if (decomposer->order && !thread_start(&decomposer->thread, work, decomposer, NULL)) decomposer->order = NULL;
}

void decomposer_stop(Decomposer *decomposer) {
    if (decomposer->order) pthread_join(decomposer->thread, NULL);
    decomposer->order = NULL;
}
