/* starved-client ADDRESS: plays again and again, and each time lets memory run out a little later, until there is
 * enough. Prints how many times it ran out. */
#include "base/clock.h"
#include "client/tumble_client.h"

#include <assert.h>
#include <enet/enet.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

enum { PREDICTED_SNAPSHOTS = 3 };

static long allowed = LONG_MAX, live;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size), *__wrap_realloc(void *block, size_t size), *__wrap_malloc(size_t size);
void __real_free(void *block), __wrap_free(void *block);

void *__wrap_calloc(size_t count, size_t size) { return allowed-- > 0 ? live++, __real_calloc(count, size) : NULL; }
void *__wrap_realloc(void *block, size_t size) {
    return allowed-- > 0 ? live += !block, __real_realloc(block, size) : NULL;
}
void *__wrap_malloc(size_t size) { return __wrap_realloc(NULL, size); }
void __wrap_free(void *block) { live -= !!block, __real_free(block); }

static const ENetCallbacks enet_hooks = {__wrap_malloc, __wrap_free};
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* These have no guard. */
static void read_everything(const TumbleClient *client) {
    long before = allowed;
    char path[100];
    TumbleValue value;
    for (TumbleId id = 0; (id = tumble_next(client, id));) {
        tumble_path(client, id, path, sizeof path);
        tumble_find(client, tumble_workspace(client), path);
        const char *name;
        for (uint32_t i = 0; (name = tumble_property_name(client, id, i)); i++)
            tumble_property(client, id, name, &value);
        for (uint32_t i = 0; (name = tumble_attribute_name(client, id, i)); i++)
            tumble_attribute(client, id, name, &value);
        tumble_pose(client, id, &(TumblePose){0});
    }
    tumble_poses(client, TUMBLE_POSES_ALL, (TumbleId[9]){0}, (TumblePose[9]){0}, 9);
    tumble_actions(client, (TumbleAction[9]){0}, 9);
    tumble_own_character(client, &(TumbleCharacter){sizeof(TumbleCharacter)});
    tumble_scripted_camera(client, &(TumbleCamera){sizeof(TumbleCamera)});
    assert(allowed == before);
}

static void act(TumbleClient *client) {
    tumble_set_input(client, &(TumbleInput){sizeof(TumbleInput), {1, 0}});
    tumble_set_key(client, "e", 1);
    tumble_raycast(client, (float[]){0, 9, 0}, (float[]){0, -20, 0}, &(TumbleHit){sizeof(TumbleHit)});
    tumble_limbs(client, tumble_character(client), (TumbleLimb[9]){0}, 9);
    tumble_remove_part(client, tumble_add_part(client));
    tumble_send(client, tumble_find(client, tumble_workspace(client), "Echo"),
                &(TumbleValue){TUMBLE_STRING, .text = "hi"}, 1);
}

/* False if memory ran out. */
static bool play(const char *address) {
    TumbleClient *client = tumble_connect(address, NULL);
    tumble_predict(client);
    bool told = tumble_state(client) == TUMBLE_CLOSED;
    for (int snapshots = 0; !told && snapshots < PREDICTED_SNAPSHOTS;) {
        tumble_wait(client, 5);
        act(client);
        for (TumbleEvent event; tumble_poll(client, (double)clock_now_ns() * 1e-9, &event);) {
            told = event.kind == TUMBLE_EVENT_STATE && tumble_state(client) == TUMBLE_CLOSED;
            snapshots += event.kind == TUMBLE_EVENT_SNAPSHOT && tumble_is_predicted(client, tumble_character(client));
        }
        read_everything(client);
    }
    assert(!told || (tumble_close_reason(client) == TUMBLE_CLOSE_NO_MEMORY && !tumble_next(client, 0)));
    if (told) act(client);
    tumble_destroy(client);
    assert(!live);
    return !told;
}

int main(int argc, char **argv) {
    assert(argc == 2);
    enet_initialize_with_callbacks(ENET_VERSION, &enet_hooks);
    int failures = 0;
    for (long ration = 0; allowed = ration, !play(argv[1]); ration += 1 + ration / 16) failures++;
    printf("%d\n", failures);
}
