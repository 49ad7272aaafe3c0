/* A player's side of the client: the clock that makes inputs, and the prediction of their own character and scene. */
#pragma once

#include "client/predict/corrections.h"
#include "client/predict/scene.h"

enum { PREDICTION_TICKS = 128 }; /* inputs that may be on their way to the server and back */

/* Its states name parts by their ids in the copy of the colliders. */
typedef struct Prediction {
    Mover mover;
    MoverState states[PREDICTION_TICKS]; /* after each input, around a ring */
    uint64_t first, last;                /* the inputs that have one */
    bool valid;
    InstanceId character; /* what they are of, and how often it had teleported */
    uint32_t jumps;
    Vec3 error; /* what is still to be eased away */
    Corrections corrections;
    PredictedScene scene;
} Prediction;

/* Of a character that the game moves. */
typedef struct ClientMovement {
    Claim claim; /* the character and its counts, as of the last event that the game has taken */
    Pose pose;
    Vec3 velocity; /* of that event, */
    bool told;     /* which came after the last pose */
} ClientMovement;

/* All zero is a client that has given no input. */
typedef struct Play {
    bool active;
    PlayerInput held;    /* as the game has set it */
    PlayerInput pressed; /* what it has held at all since the last tick, and the view when an action began */
    bool aimed;          /* that view is to be kept */
    double drawn_time;   /* the render time of the frame that the game has drawn */

    double now, phase; /* of the last poll, and the share of a tick since the last input */
    uint64_t newest, sent;
    PlayerInput recent[PLAY_MAX_INPUTS]; /* these three by number, around rings */
    MoverInput moves[PREDICTION_TICKS];
    double times[PREDICTION_TICKS];
    double input_delay;

    OwnState own;
    bool own_is_new;
    ClientMovement movement;
    Colliders colliders;
    Prediction *prediction; /* NULL unless the game has asked for it */
} Play;

/* ---- inputs.c ---- */

/* A malformed message fails `w`. */
void play_read_own_state(TumbleClient *client, double now, Wire *w);
/* At the end of a poll, with the timeline advanced: makes the inputs that are due, and predicts. */
void play_advance(TumbleClient *client, double now);
/* The same, for a MESSAGE_OWNED. */
void play_read_owned(TumbleClient *client, Wire *w);
bool play_has_news(const Play *play);
/* Adds the inputs that the server may lack to a report. */
void play_report(Play *play, Wire *w);
void play_free(Play *play);

/* ---- claims.c ---- */

/* Queues an event if the server has moved or launched the character. */
void claims_read_own_state(TumbleClient *client);
/* The game is about to get this event. False if it is one of those, and has been overtaken. */
bool claims_take_event(TumbleClient *client, const TumbleEvent *event);
/* The pose is sound. False while the server moves the character. */
bool claims_set_pose(TumbleClient *client, Pose pose);
bool claims_are_on(const Play *play);

/* ---- prediction.c ---- */

/* Goes back to the server's newest state if that is new, and then on to the newest input. */
void prediction_advance(TumbleClient *client, double elapsed);
/* What to draw, and the newest state. False while nothing is predicted. */
bool prediction_view(const TumbleClient *client, Pose *pose, MoverState *state);
/* The copy of the player's character among the colliders, or NULL. */
Character *prediction_own_copy(const Play *play);
