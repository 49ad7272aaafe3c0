/* A world, its replicator and clients, joined by simulated links. Time is the world's tick. */
#pragma once

#include "client/client.h"
#include "net/simulated/link.h"
#include "server/replicate/replicator.h"
#include "tests/expect.h"
#include "world/assembly.h"
#include "world/classes/containers.h"

enum { RIG_PAYLOAD = 1172, RIG_MAX_GUESTS = 40 };

typedef struct Guest {
    struct Rig *rig;
    TumbleClient *client;
    Viewer *viewer;
    InstanceId player, character; /* none for a spectator */
    Link down, up;
    Array(LinkDatagram) reliable; /* in order; a lost one is tried again, and holds up those behind it */
    double clock_rate;            /* of the client's clock against the server's */
    bool paused;                  /* the client reads nothing */
    bool mid_motion;              /* anchored parts may be on the move, and then have the stream's precision */
    uint64_t bytes_down;
    uint32_t event_counts[16];
    /* Sees each message on its way down, and may change it. */
    void (*tamper)(struct Guest *guest, bool reliable, Bytes *message);
} Guest;

typedef struct Rig {
    World *world;
    Replicator *replicator;
    Guest guests[RIG_MAX_GUESTS];
    uint32_t guest_count;
    double now;
    Random random;
} Rig;

/* Zeros in `def` stand for the daemon's defaults. */
Rig *rig_create(WorldDef world, ReplicatorDef def, uint64_t seed);
void rig_destroy(Rig *rig);
Guest *rig_join(Rig *rig, LinkFaults faults);
/* A player, whose character may be NULL. */
Guest *rig_join_as_player(Rig *rig, LinkFaults faults, const Part *character);
void rig_run(Rig *rig, uint32_t ticks);
/* Time passes for the clients while the server stands still. */
void rig_stall(Rig *rig, uint32_t ticks);
void guest_set_faults(Guest *guest, LinkFaults faults);

Instance *rig_add(Rig *rig, const Class *class, Instance *parent);
Part *rig_add_part(Rig *rig, Vec3 position, bool anchored);
void rig_set(Rig *rig, void *instance, const char *property, Value value);
static inline TumbleId id_of(const void *instance) { return instance_id_pack(((const Instance *)instance)->id); }

static inline bool guest_holds(const Guest *guest, const void *instance) {
    return tumble_class(guest->client, id_of(instance));
}
Pose guest_pose_at(const Guest *guest, const void *part, double time);
double degrees_between(Quat a, Quat b);
/* Fails unless the client holds what it may see and nothing else, with every pose within the stream's precision.
 * With a streaming radius it may lack far parts, and what they hold. */
void expect_same_world(const Guest *guest);
