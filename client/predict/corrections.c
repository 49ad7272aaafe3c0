#include "client/predict/corrections.h"

#include "world/query.h"

#define SUSPECT_STUDS 5.0f /* from the centre of what was corrected, beyond the correction itself */

typedef struct Search {
    const Colliders *colliders;
    const Replica *replica;
    InstanceId corrected;
} Search;

void corrections_note_state(Corrections *corrections, const OwnState *own) {
    corrections->inputs_slipped = own->tick - own->used != corrections->input_offset;
    corrections->input_offset = own->tick - own->used;
}

static bool is_suspect(void *context, const Instance *local) {
    const Search *search = context;
    InstanceId id = colliders_original(search->colliders, local->id);
    const Node *node = replica_node(search->replica, id);
    if (!node || node->place.kind == PLACE_FIXED || search->colliders->links.items[id.index].simulated) return false;
    return !instance_id_equal(id, search->corrected) && !instance_id_equal(node->place.root, search->corrected);
}

static InstanceId nearest_suspect(const Colliders *colliders, const Replica *replica, const Correction *correction) {
    QueryOptions options = query_cast_options();
    options.max_parts = 1;
    options.accept = is_suspect;
    options.context = &(Search){colliders, replica, correction->instance};
    FoundParts found = {0};
    float reach = SUSPECT_STUDS * world_stud(colliders->world) + correction->distance;
    world_parts_in_radius(colliders->world, correction->position, reach, &options, &found, NULL);
    InstanceId suspect = found.count ? colliders_original(colliders, found.items[0]) : NO_INSTANCE;
    array_free(&found);
    return suspect;
}

void corrections_add(Corrections *corrections, const Colliders *colliders, const Replica *replica,
                     Correction correction) {
    correction.other = corrections->inputs_slipped ? NO_INSTANCE : nearest_suspect(colliders, replica, &correction);
    correction.cause = corrections->inputs_slipped ? "input" : correction.other.generation ? "contact" : "server";
    corrections->recent[corrections->count++ % CORRECTIONS_KEPT] = correction;
    corrections->largest = max_f(corrections->largest, correction.distance);
}
