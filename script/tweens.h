/* Properties that move toward goals, one step each tick. */
#pragma once

#include "world/world.h"

enum { TWEEN_MAX_KEYS = 256, TWEEN_FOR_EVER = -1 };

typedef struct TweenKey {
    const Property *property;
    double at;      /* the share of one play at which it is reached; rises among the keys of a property */
    uint8_t easing; /* of the way to it */
    Value value;    /* checked with world_check_value */
} TweenKey;

typedef struct TweenDef {
    InstanceId instance;
    uint32_t ticks;  /* of one way, at least 1 */
    int64_t repeats; /* plays after the first */
    bool reverses;
    const TweenKey *keys; /* those of one property stand together */
    uint32_t key_count;
    uint32_t user;  /* names it until its end has been read */
    uint32_t owner; /* for tweens_step */
} TweenDef;

typedef struct TweenEnd {
    uint32_t user;
    bool arrived; /* false if it was cancelled or replaced, or lost its instance */
} TweenEnd;

/* All zero is empty. */
typedef struct Tweens {
    Array(struct Tween *) playing; /* oldest first; one that ends leaves a gap until the next step */
    Map places;                    /* by `user` */
    Map drivers;                   /* (instance, property) to the `user` of the tween that moves it */
    Array(TweenEnd) ended;         /* whoever reads these clears them */
} Tweens;

bool tween_can_move(const Property *property);
size_t tween_bytes(uint32_t key_count);
/* Starts from the present values, and cancels any tween that moves one of the same properties. */
void tweens_start(Tweens *tweens, World *world, const TweenDef *def);
bool tweens_is_playing(const Tweens *tweens, uint32_t user);
/* Does nothing to one that has ended. */
void tweens_cancel(Tweens *tweens, uint32_t user);
void tweens_cancel_if(Tweens *tweens, bool (*chosen)(void *context, uint32_t user), void *context);
/* What the one at that place in `playing` moves; NO_INSTANCE for a gap. */
InstanceId tweens_instance_at(const Tweens *tweens, uint32_t place);
/* Writes the values for the coming step. A tween is cancelled if `may_go_on` refuses its owner. */
void tweens_step(Tweens *tweens, World *world, bool (*may_go_on)(void *context, uint32_t owner), void *context);
void tweens_free(Tweens *tweens);
