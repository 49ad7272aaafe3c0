#include "server/testing/offline.h"

void offline_init(Offline *offline, Sim *sim, uint64_t clock_ms) {
    *offline = (Offline){sim, {.clock_ms = clock_ms}, .clock_ms = clock_ms, {stderr, LOG_WARNING}};
    Error err;
    Store *store = store_open(&(StoreDef){.log = &offline->log, .clock_ms = &offline->clock_ms}, &err);
    if (!store) abort(); /* memory has run out */
    offline->gate = (Gate){store, sim, &offline->input, &offline->log};
}

/* A server has meshes decomposed while it plays on, so there they come some ticks later. */
void offline_prepare(Offline *offline) {
    const HullOrder *order;
    for (uint32_t place = 0; (order = mesh_library_open_order(sim_world(offline->sim)->meshes, &place));) {
        hull_cache_get(sim_hull_cache(offline->sim), order->file, order->percent, NULL);
        sim_input_hulls(&offline->input, order);
    }
}

void offline_tick(Offline *offline, Recorder *recorder) {
    recorder_tick(recorder, offline->sim, &offline->input);
    sim_input_clear(&offline->input);
    offline->clock_ms = sim_report(offline->sim)->scripts.clock_ms;
    gate_send(&offline->gate);
}

void offline_free(Offline *offline) {
    gate_free(&offline->gate);
    store_close(offline->gate.store, 0);
    sim_input_free(&offline->input);
}
