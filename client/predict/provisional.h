/* Instances that shared modules have made ahead of the server. Each rollback destroys them and the replay makes them
 * again, but the game sees one instance, until the server's copy comes and takes its place. */
#pragma once

#include "client/replica/replica.h"

enum { PROVISIONAL_MAX = 64 };

typedef struct Provisional {
    InstanceId id;        /* as the game knows it */
    InstanceId local;     /* in the copy of the colliders; none until the replay has made it again */
    InstanceId successor; /* the server's copy, once that has come */
    const Class *class;
    uint64_t number, tick; /* of the input that it was made with */
    uint32_t ordinal;      /* among those made then */
    uint64_t key;          /* its `predictionKey` */
} Provisional;

typedef Array(Provisional) Provisionals;

/* After the tick that made it. False if there are too many. */
bool provisional_add(TumbleClient *client, Provisionals *all, const Instance *made, uint64_t number, uint32_t ordinal);
/* Destroys them in the copy. */
void provisional_roll_back(TumbleClient *client, Provisionals *all);
/* Brings the game's view of them up to date, and forgets those that were not made again. */
void provisional_publish(TumbleClient *client, Provisionals *all);
/* Merges a new instance of the server's with the one that foresaw it, if any did. */
void provisional_merge(TumbleClient *client, Provisionals *all, const TumbleEvent *added);
/* The id that the game knows any instance of the copy by. */
InstanceId provisional_known_id(const TumbleClient *client, const Provisionals *all, InstanceId local);
