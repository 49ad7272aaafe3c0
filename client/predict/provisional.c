#include "client/predict/provisional.h"

#include "client/client.h"
#include "client/replica/publish.h"
#include "world/assembly_state.h"
#include "world/audience.h"

enum { MERGE_TICKS = 15 }; /* by which late or dropped inputs may shift the tick that an instance is made in */

static InstanceId known_id(const Provisional *one) { return one->successor.generation ? one->successor : one->id; }

InstanceId provisional_known_id(const TumbleClient *client, const Provisionals *all, InstanceId local) {
    array_each(const Provisional, one, all)
        if (local.generation && instance_id_equal(one->local, local)) return known_id(one);
    return colliders_original(&client->play.colliders, local);
}

bool provisional_add(TumbleClient *client, Provisionals *all, const Instance *made, uint64_t number, uint32_t ordinal) {
    Colliders *colliders = &client->play.colliders;
    Provisional *one = NULL;
    array_each(Provisional, each, all)
        if (each->number == number && each->ordinal == ordinal && each->class == made->class) one = each;
    if (!one && all->count == PROVISIONAL_MAX) return false;
    if (!one) {
        InstanceId id = replica_take_provisional_id(&client->replica);
        array_push(all, (Provisional){id, .class = made->class, number, .ordinal = ordinal});
        one = &array_last(all);
    }
    one->local = made->id;
    one->tick = colliders->world->tick;
    one->key = world_prediction_key(made);
    while (colliders->keys.count <= made->id.index) array_push(&colliders->keys, 0);
    colliders->keys.items[made->id.index] = one->id.index;
    Part *part = world_part(colliders->world, made->id);
    if (!part) return true;
    part->mirrors_loose = !part->anchored;
    colliders->simulating = true;
    smoothing_add(&client->play.prediction->scene.smoothing, known_id(one), colliders->world, part, number - 1);
    return true;
}

void provisional_roll_back(TumbleClient *client, Provisionals *all) {
    World *world = client->play.colliders.world;
    array_each(Provisional, one, all) {
        Instance *instance = world_instance(world, one->local);
        if (instance) world_destroy(world, instance);
        one->local = NO_INSTANCE;
    }
}

typedef struct Naming {
    const TumbleClient *client;
    const Provisionals *all;
} Naming;

static InstanceId known_id_in(const void *context, InstanceId local) {
    const Naming *naming = context;
    return provisional_known_id(naming->client, naming->all, local);
}

void provisional_publish(TumbleClient *client, Provisionals *all) {
    Publisher publisher = {&client->replica, client->play.colliders.world, known_id_in, &(Naming){client, all}};
    uint32_t kept = 0;
    array_each(const Provisional, one, all) {
        if (one->local.generation)
            all->items[kept++] = *one;
        else
            replica_release_provisional_id(&client->replica, one->id);
    }
    all->count = kept;
    array_each(const Provisional, one, all)
        publish_instance(&publisher, one->id,
                         one->successor.generation ? NULL : world_instance(publisher.world, one->local));
    array_free(&publisher.scratch);
}

/* Of those with the server's key, the one that was made nearest in time; of two such, the earlier, since inputs are
 * more often late than dropped. One that the server made before the last rollback's state is none of them. */
static Provisional *find_match(const TumbleClient *client, const Provisionals *all, uint64_t key) {
    Provisional *best = NULL;
    int least = 2 * MERGE_TICKS + 2;
    array_each(Provisional, one, all) {
        if (one->key >> PREDICTION_KEY_TICK_BITS != key >> PREDICTION_KEY_TICK_BITS) continue;
        int late = (int16_t)(key - one->key), distance = 2 * abs(late) + (late < 0);
        if (distance < least && replica_node(&client->replica, one->id) &&
            (int64_t)one->tick + late >= (int64_t)client->play.prediction->scene.loaded_tick)
            best = one, least = distance;
    }
    return best;
}

void provisional_merge(TumbleClient *client, Provisionals *all, const TumbleEvent *added) {
    Replica *replica = &client->replica;
    const Node *node = replica_node(replica, instance_id_unpack(added->instance));
    if (!all->count || !node || replica_is_provisional(node->id)) return;
    const Value *key = replica_property(replica, node, "predictionKey");
    Provisional *best =
        key && key->type == TYPE_INTEGER && key->integer ? find_match(client, all, (uint64_t)key->integer) : NULL;
    if (!best) return;
    best->successor = node->id;
    smoothing_rename(&client->play.prediction->scene.smoothing, best->id, node->id);
    array_push(&replica->events,
               (TumbleEvent){TUMBLE_EVENT_MERGED, instance_id_pack(best->id), added->tick, .other = added->instance});
    replica_remove_provisional(replica, best->id);
}
