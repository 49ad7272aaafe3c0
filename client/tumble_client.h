/* libtumble-client: joins a Tumble server and keeps a copy of its world. See docs/guides/client.md.
 *
 * Nothing happens but in tumble_poll. Text and lists that a function gives are borrowed until the next tumble_poll.
 * Clients share nothing, so each may have its own thread. Functions that can find nothing return 0 or NULL then, also
 * for an id of 0 or a name of NULL. An int32_t that answers a question or tells of success is 1 or 0.
 * Text is UTF-8. Axes are right-handed, with Y up and -Z ahead, and lengths are in the world's units.
 *
 * A program built with this header runs with every later library, so the header only grows (see client/abi.txt):
 * - No function, constant or member is removed, or changes its type, number, place or meaning.
 * - A struct that begins with `size` may gain members at its end, where 0 means what it meant without them. Start it
 *   from all zero and set `size` to its sizeof, also where the library fills it in. It never ends in padding, which a
 *   later member would share: `reserved` stands there, and stays 0.
 * - Every other struct is final. More about it comes through new functions.
 * - A list of constants may gain numbers. Ignore those that you do not know.
 * - The declarations are plain C for an FFI to read: types of fixed width, enums without names, structs passed by
 *   pointer, and no macro, union, bit field, bool, inline or variadic function, callback or variable. */
#ifndef TUMBLE_CLIENT_H
#define TUMBLE_CLIENT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct TumbleClient TumbleClient;
/* Names one instance, and never another after that is gone. 0 names nothing. */
typedef uint64_t TumbleId;

enum { TUMBLE_PLAYER = 0, TUMBLE_SPECTATOR = 1 };

typedef struct TumbleOptions {
    uint32_t size;
    int32_t role;
    const char *name;    /* 1 to 64 bytes of UTF-8; NULL for "Player" */
    uint32_t timeout_ms; /* of a silent server; 0 for 10,000 to connect, and 30,000 from then on */
    uint32_t ping_ms;    /* 0 for 1,000; at least 50. TUMBLE_STAT_ROUND_TRIP is a mean over about eight pings */
    const char *token; /* for a server with a key, and only for one. Its role and name stand in place of those above */
    /* For a server with --guests: the same secret gives the same `userId`. See tumble_new_guest_secret. May be NULL. */
    const char *guest_secret;
} TumbleOptions;

enum { TUMBLE_CONNECTING = 0, TUMBLE_JOINING = 1, TUMBLE_JOINED = 2, TUMBLE_CLOSED = 3 };

/* Why it closed. */
enum {
    TUMBLE_CLOSE_NO_MEMORY = -2, /* in this program; the copy of the world is then empty */
    TUMBLE_CLOSE_UNUSABLE = -1,  /* a bad address or option, or no socket */
    TUMBLE_CLOSE_LOST = 0,
    TUMBLE_CLOSE_VERSION = 1,
    TUMBLE_CLOSE_FULL = 2,
    TUMBLE_CLOSE_SHUTDOWN = 3,
    TUMBLE_CLOSE_MALFORMED = 4,
    TUMBLE_CLOSE_TOO_SLOW = 5,
    TUMBLE_CLOSE_NO_HELLO = 6,
    TUMBLE_CLOSE_ADDRESS_LIMIT = 7,
    TUMBLE_CLOSE_FLOOD = 8,
    TUMBLE_CLOSE_KICKED = 9,
    TUMBLE_CLOSE_TOKEN = 10,    /* missing, forged, expired, used or for another server: the text says which */
    TUMBLE_CLOSE_REPLACED = 11, /* the same user joined again */
    TUMBLE_CLOSE_TOO_LARGE = 12,
    TUMBLE_CLOSE_BANNED = 13,
    TUMBLE_CLOSE_REFUSED = 14,    /* by a script */
    TUMBLE_CLOSE_DATA = 15,       /* the player's data could not be loaded, or can no longer be saved */
    TUMBLE_CLOSE_TRANSFERRED = 16 /* to another server: see tumble_follow */
};

enum {
    TUMBLE_EVENT_STATE = 1,    /* tumble_state changed */
    TUMBLE_EVENT_SNAPSHOT = 2, /* newer poses came */
    TUMBLE_EVENT_ADDED = 3,    /* with all its properties and attributes, and after its parent */
    TUMBLE_EVENT_REMOVED = 4,
    TUMBLE_EVENT_PARENT = 5,    /* its parent or ordinal changed */
    TUMBLE_EVENT_PROPERTY = 6,  /* `name` changed */
    TUMBLE_EVENT_ATTRIBUTE = 7, /* `name` changed; any of them may have if that is NULL */
    TUMBLE_EVENT_PLACED = 8,    /* a part began or ceased to be moving, or was welded or freed */
    TUMBLE_EVENT_REMOTE = 9,    /* a script sent a message through this RemoteEvent */
    TUMBLE_EVENT_MESH = 10,     /* the `collisionMesh` called `name` has come; there is no instance */
    /* For a game that moves its own character, and now reads tumble_own_character: */
    TUMBLE_EVENT_TELEPORTED = 11, /* go on from its pose and velocity */
    TUMBLE_EVENT_LAUNCHED = 12,   /* take its velocity */
    /* A shared module made it ahead of the server, whose copy has come: `other`. That was just added, and is drawn
     * where this was, which is removed next. */
    TUMBLE_EVENT_MERGED = 13,
    /* A LocalScript printed or warned of the text in `name`, or failed with it. There is no instance. */
    TUMBLE_EVENT_PRINT = 14,
    TUMBLE_EVENT_WARNING = 15,
    TUMBLE_EVENT_ERROR = 16,
    /* Each call of this RemoteFunction ends in one of these, with its number in `other`. */
    TUMBLE_EVENT_ANSWER = 17,
    TUMBLE_EVENT_CALL_FAILED = 18 /* `name` says why */
};

typedef struct TumbleEvent {
    int32_t kind;
    TumbleId instance;
    uint64_t tick; /* when it happened on the server */
    const char *name;
    TumbleId other;    /* as its kind says; or the instance again, if a LocalScript changed it */
    uint64_t reserved; /* for later kinds */
} TumbleEvent;

enum {
    TUMBLE_NIL = 0,
    TUMBLE_BOOL = 1,       /* `integer` */
    TUMBLE_INTEGER = 2,    /* `integer`, and `number` */
    TUMBLE_NUMBER = 3,     /* `number` */
    TUMBLE_STRING = 4,     /* `count` bytes of `text`, and a zero */
    TUMBLE_VECTOR = 5,     /* `floats`: x, y, z */
    TUMBLE_QUATERNION = 6, /* `floats`: x, y, z, w */
    TUMBLE_POSE = 7,       /* `floats`: a vector and a quaternion */
    TUMBLE_COLOR = 8,      /* `integer`: 0xRRGGBB */
    TUMBLE_REFERENCE = 9,  /* `instance` */
    TUMBLE_NUMBERS = 10,   /* `count` `numbers` */
    TUMBLE_STRINGS = 11,   /* `count` `texts` */
    TUMBLE_LIST = 12,      /* in a message: the next `count` values are its items */
    TUMBLE_MAP = 13        /* in a message: `count` keys follow, each before its value */
};

/* The members that its type does not name are 0. */
typedef struct TumbleValue {
    int32_t type;
    uint32_t count;
    int64_t integer;
    double number;
    TumbleId instance;
    const char *text;
    const float *numbers;
    const char *const *texts;
    float floats[7];
    uint32_t reserved;
} TumbleValue;

typedef struct TumblePose {
    float position[3];
    float orientation[4]; /* x, y, z, w */
} TumblePose;

enum {
    TUMBLE_STAT_BYTES_RECEIVED = 0, /* these five count from the start */
    TUMBLE_STAT_BYTES_SENT = 1,
    TUMBLE_STAT_SNAPSHOTS = 2,
    TUMBLE_STAT_PACKETS = 3, /* of snapshots, that arrived */
    TUMBLE_STAT_PACKETS_MISSED = 4,
    TUMBLE_STAT_ROUND_TRIP = 5,    /* seconds; 0 until one is measured */
    TUMBLE_STAT_SILENCE = 6,       /* seconds since the server was last heard; the library is trying to resume */
    TUMBLE_STAT_BUFFER = 7,        /* seconds that the render time aims to stay behind the newest snapshots */
    TUMBLE_STAT_JOIN_PROGRESS = 8, /* 0 to 1 */
    TUMBLE_STAT_INSTANCES = 9,
    TUMBLE_STAT_CORRECTIONS = 10,        /* how often the server's state differed from what was predicted */
    TUMBLE_STAT_LARGEST_CORRECTION = 11, /* the greatest distance between the two */
    TUMBLE_STAT_INPUT_DELAY = 12,        /* seconds from making an input to hearing what the server made of it */
    TUMBLE_STAT_CHECKS = 13,             /* checksums compared, and those that differed */
    TUMBLE_STAT_CHECKS_FAILED = 14
};

/* What a script gave to `sendTo`. Any of the three may be empty. */
typedef struct TumbleDestination {
    uint32_t size;
    uint32_t reserved;
    const char *address, *web_address, *token;
} TumbleDestination;

/* ---- The connection ---- */

const char *tumble_version(void);
/* `address` is HOST:PORT or [IPV6]:PORT. `options` may be NULL. It never blocks, and is never NULL: a failure closes
 * it. */
TumbleClient *tumble_connect(const char *address, const TumbleOptions *options);
/* Writes a random secret of 32 characters and a zero, for the game to keep and give as `guest_secret`. Whoever has it
 * is that guest. Returns 0 if `size` is under 33. */
int32_t tumble_new_guest_secret(char *secret, uint32_t size);
/* Leaves, and frees the client. What was just sent goes out, but is not repeated if lost. Accepts NULL. */
void tumble_destroy(TumbleClient *client);
/* Call until it returns 0, once a frame. `now` is in seconds on any steady clock. It never blocks. */
int32_t tumble_poll(TumbleClient *client, double now, TumbleEvent *event);
/* For programs without frames: sleeps until there may be something to poll, at most this long. */
void tumble_wait(TumbleClient *client, uint32_t milliseconds);
int32_t tumble_state(const TumbleClient *client);
/* Once it is closed. The copy of the world stays readable. */
int32_t tumble_close_reason(const TumbleClient *client);
const char *tumble_close_text(const TumbleClient *client);
/* After TUMBLE_CLOSE_TRANSFERRED: a new client that joins the next server, with the same options, and predicts if this
 * one did. Destroy this one as usual. */
TumbleClient *tumble_follow(const TumbleClient *client);
int32_t tumble_destination(const TumbleClient *client, TumbleDestination *destination);
/* Where the camera is; scripts see it too. When not all fits the connection, what is near it comes first. */
void tumble_set_focus(TumbleClient *client, float x, float y, float z);
/* For tests: has the server send checksums of one stretch of the copy after another. See TUMBLE_STAT_CHECKS. */
void tumble_set_checking(TumbleClient *client, int32_t on);
double tumble_stat(const TumbleClient *client, int32_t stat);

/* ---- Time, in seconds of the server's world as of the last poll ---- */

/* Of the newest snapshot. */
uint64_t tumble_tick(const TumbleClient *client);
uint32_t tumble_ticks_per_second(const TumbleClient *client);
/* An estimate of the server's present. */
double tumble_server_time(const TumbleClient *client);
/* What to draw: smooth, never going back, and far enough behind for snapshots to have come. */
double tumble_render_time(const TumbleClient *client);

/* ---- The tree ---- */

TumbleId tumble_workspace(const TumbleClient *client);
TumbleId tumble_storage(const TumbleClient *client);
/* The parent of each Player; and the one that is this client's own. */
TumbleId tumble_players(const TumbleClient *client);
TumbleId tumble_player(const TumbleClient *client);
/* Goes through all instances: start with 0. */
TumbleId tumble_next(const TumbleClient *client, TumbleId previous);
TumbleId tumble_parent(const TumbleClient *client, TumbleId instance);
/* Siblings are in no particular order. */
TumbleId tumble_first_child(const TumbleClient *client, TumbleId instance);
TumbleId tumble_next_sibling(const TumbleClient *client, TumbleId instance);
/* Follows a path such as "Mill/Crate#2" down from `top`. */
TumbleId tumble_find(const TumbleClient *client, TumbleId top, const char *path);
/* Its path from below the workspace, cut to fit `size` bytes. Returns the whole length, as snprintf does. */
uint32_t tumble_path(const TumbleClient *client, TumbleId instance, char *path, uint32_t size);
const char *tumble_name(const TumbleClient *client, TumbleId instance);
const char *tumble_class(const TumbleClient *client, TumbleId instance);
int32_t tumble_is_a(const TumbleClient *client, TumbleId instance, const char *class_name);

/* Both return the type. A reference to what the client does not hold is nil. */
int32_t tumble_property(const TumbleClient *client, TumbleId instance, const char *name, TumbleValue *value);
int32_t tumble_attribute(const TumbleClient *client, TumbleId instance, const char *name, TumbleValue *value);
/* NULL past the last. */
const char *tumble_property_name(const TumbleClient *client, TumbleId instance, uint32_t index);
const char *tumble_attribute_name(const TumbleClient *client, TumbleId instance, uint32_t index);

/* ---- Poses, which parts and characters have ---- */

enum {
    TUMBLE_POSES_ALL = 0,
    TUMBLE_POSES_MOVING = 1 /* leaves out anchored parts that have not moved since they were added */
};

/* What to draw in this frame: the predicted pose if there is one, or else that at the render time. */
int32_t tumble_pose(const TumbleClient *client, TumbleId part, TumblePose *pose);
/* The same for many at once, in no particular order. Fills in at most `capacity` of both arrays, and returns how many
 * there are, which may be more. With a capacity of 0 the arrays may be NULL. */
uint32_t tumble_poses(const TumbleClient *client, int32_t which, TumbleId *parts, TumblePose *poses, uint32_t capacity);
/* The server's, at any time. Beyond what has arrived, a part holds its newest pose. */
int32_t tumble_pose_at(const TumbleClient *client, TumbleId part, double time, TumblePose *pose);
int32_t tumble_latest_pose(const TumbleClient *client, TumbleId part, TumblePose *pose);
/* Whether the newest that has arrived says that it lies still, and so costs no bytes. */
int32_t tumble_is_resting(const TumbleClient *client, TumbleId part);

/* ---- Playing ---- */

enum { TUMBLE_JUMP = 1, TUMBLE_SPRINT = 2, TUMBLE_SNEAK = 4 };

typedef struct TumbleInput {
    uint32_t size;
    float move[2]; /* world X and Z, cut to length 1 */
    float look[3]; /* a direction */
    uint32_t buttons;
    float throttle, steer; /* -1 to 1, for a VehicleSeat */
} TumbleInput;

typedef struct TumbleCharacter {
    uint32_t size;
    int32_t predicted; /* if not, the pose is that at the render time, and the rest is the server's newest */
    TumblePose pose;   /* to draw */
    float velocity[3];
    int32_t grounded;
    const char *state;
} TumbleCharacter;

typedef struct TumbleCorrection {
    uint32_t size;
    float distance;
    uint64_t tick;
    TumbleId instance; /* the character, or the part that moved furthest */
    /* The likeliest one. "input": the server lacked an input in time, or skipped one. "contact": `other`, which moves
     * and is not predicted, was at hand. "server": neither; so a Script or a hidden part moved it, or rounding added
     * up. */
    const char *cause;
    TumbleId other;
    float position[3];
    uint32_t reserved;
} TumbleCorrection;

/* Both hold until they are set again. A jump or action that is let go before the next tick still counts. */
void tumble_set_input(TumbleClient *client, const TumbleInput *input);
/* 1 for a button, -1 to 1 for an axis, 0 to let go. Returns 0 unless the name is 1 to 31 printable ASCII characters,
 * or if 16 others are held. */
int32_t tumble_set_action(TumbleClient *client, const char *name, float value);
/* The player's own Character. Each respawn makes a new one. */
TumbleId tumble_character(const TumbleClient *client);
int32_t tumble_own_character(const TumbleClient *client, TumbleCharacter *character);

/* ---- Keys and the camera. See docs/guides/input.md. ---- */

typedef struct TumbleAction {
    TumbleId instance; /* its InputAction; 0 if it is built in */
    const char *name, *label, *keys;
    float value;
    uint32_t reserved;
} TumbleAction;

typedef struct TumbleCamera {
    uint32_t size;
    TumblePose pose;     /* it looks along its -Z */
    float field_of_view; /* degrees from bottom to top */
    uint32_t width, height;
} TumbleCamera;

/* A key such as "e", "mousebutton1" or "buttonx" is held so far, from 0 to 1. What it is bound to adds to
 * tumble_set_input and tumble_set_action. Returns 0 for an unknown name. */
int32_t tumble_set_key(TumbleClient *client, const char *key, float value);
/* While it is on, nothing is held. */
void tumble_set_typing(TumbleClient *client, int32_t typing);
/* The bindings that are on, for hints and touch buttons. Returns how many there are, which may exceed `capacity`. */
uint32_t tumble_actions(const TumbleClient *client, TumbleAction *actions, uint32_t capacity);
/* Once a frame. It also sets the focus, and the look until tumble_set_input gives another. */
void tumble_set_camera(TumbleClient *client, const TumbleCamera *camera);
/* Returns 0 unless a LocalScript has taken the camera, and else gives the pose and field of view to draw with. */
int32_t tumble_scripted_camera(const TumbleClient *client, TumbleCamera *camera);

/* ---- What the game itself moves and changes. These return 0, and do nothing, for an unfit instance or value. ---- */

/* A Part that only this client has. It has no parent and gives no events; rays hit it, and nothing collides with it. */
TumbleId tumble_add_part(TumbleClient *client);
int32_t tumble_remove_part(TumbleClient *client, TumbleId part);
/* These three change such a part; or, until the server next writes the same thing, the copy of an instance that a
 * script gave this player with `setOwner`. Nothing is sent. A value is no list, and a property's is no reference. */
int32_t tumble_set_property(TumbleClient *client, TumbleId instance, const char *name, const TumbleValue *value);
int32_t tumble_set_attribute(TumbleClient *client, TumbleId instance, const char *name, const TumbleValue *value);
/* Also, once a frame, for the own character if its `movement` is "client". That pose is sent, and 0 then means that the
 * server is moving the character. */
int32_t tumble_set_pose(TumbleClient *client, TumbleId instance, const TumblePose *pose);

/* ---- Prediction and rays. The first use of either builds a copy of the colliders, which is then kept up. ---- */

typedef struct TumbleHit {
    uint32_t size;
    float distance;
    TumbleId instance;
    float position[3], normal[3];
    const char *limb;     /* of a rigged character, or NULL */
    const char *material; /* of a part, or NULL */
} TumbleHit;

enum {
    TUMBLE_QUERY_CHARACTERS = 1,
    TUMBLE_QUERY_NON_COLLIDING = 2,
    TUMBLE_QUERY_IGNORE_WATER = 4,
    TUMBLE_QUERY_OWN_CHARACTER = 8,
    /* Only anchored parts that stand still, as for a camera. Any other query first poses all that moves. */
    TUMBLE_QUERY_STILL = 16
};

/* A ray, a ball or a box, and what it may find. The options are those of docs/guides/queries.md; all zero finds solid
 * parts.
 */
typedef struct TumbleQuery {
    uint32_t size;
    uint32_t flags;
    TumblePose pose; /* an orientation of zeros is upright */
    float box[3];    /* a box's size; zeros for a ball or a ray */
    float radius;    /* a ball's; 0 for a ray */
    float margin;
    uint32_t collision_mask; /* 0 for all layers */
    uint32_t ignore_count, include_count;
    const TumbleId *ignore, *include; /* each with its descendants */
    const char *collision_group;
} TumbleQuery;

/* As in its OBJ file. */
typedef struct TumbleMesh {
    uint32_t size;
    uint32_t point_count, triangle_count, object_count;
    const float *points;           /* x, y, z */
    const uint32_t *corners;       /* three for each triangle, counted from 0 */
    const uint32_t *object_starts; /* each object's first triangle; none stands for one object */
} TumbleMesh;

/* From now on the own character, what the player owns and shared modules answer inputs at once. See
 * docs/guides/prediction.md. */
void tumble_predict(TumbleClient *client);
/* Whether the pose to draw of a part or character is a predicted one. */
int32_t tumble_is_predicted(const TumbleClient *client, TumbleId part);
/* One of the last 32 times that the server's state differed from what was predicted: the newest has an `age` of 0. */
int32_t tumble_correction(const TumbleClient *client, uint32_t age, TumbleCorrection *correction);
/* The last error that a shared module met in this client. */
const char *tumble_script_error(const TumbleClient *client);
/* Against the world as at the render time, but for the own character. The direction's length is the reach. */
int32_t tumble_raycast(TumbleClient *client, const float origin[3], const float direction[3], TumbleHit *hit);
/* The same for any query's shape, moved along `direction`. */
int32_t tumble_cast(TumbleClient *client, const TumbleQuery *query, const float direction[3], TumbleHit *hit);
/* Lists what the query's shape reaches into, nearest first. Returns how many there are, which may exceed `capacity`. */
uint32_t tumble_overlap(TumbleClient *client, const TumbleQuery *query, TumbleId *found, uint32_t capacity);
/* A MeshPart's `collisionMesh`, whose bounding box is to be stretched to the part's size. If that is not here, this
 * returns 0 and asks the server for it; see TUMBLE_EVENT_MESH. */
int32_t tumble_mesh(TumbleClient *client, TumbleId part, TumbleMesh *mesh);
/* Copies the shape of the MeshParts whose `collisionMesh` is `path`, so that the server need not send it. Returns 0
 * for an ill-formed one. */
int32_t tumble_add_mesh(TumbleClient *client, const char *path, const TumbleMesh *mesh);

/* ---- Rigs and animation. Both functions return how many there are, which may exceed `capacity`. ---- */

typedef struct TumbleLimb {
    TumbleId part; /* in the character's `rigTemplate`; 0 in the default rig */
    const char *name, *shape;
    TumblePose pose;
    float size[3];
    uint32_t color;
    uint32_t reserved;
} TumbleLimb;

typedef struct TumbleTrack {
    TumbleId animation; /* 0 for one that is built in */
    const char *name;   /* the Animation's, or a gait, or "hold" */
    float time, weight;
    int32_t priority; /* below 0 for a default track */
    uint32_t reserved;
} TumbleTrack;

/* The limbs to draw of a `rigged` character, in world space. A ragdoll has none, since its limbs are parts. */
uint32_t tumble_limbs(TumbleClient *client, TumbleId character, TumbleLimb *limbs, uint32_t capacity);
/* What plays on a character or on the parent of an Animator, by rising priority, for a game with models of its own. */
uint32_t tumble_tracks(TumbleClient *client, TumbleId instance, TumbleTrack *tracks, uint32_t capacity);

/* ---- Remote events and functions ---- */

/* A message is a flat run of values, in which a list or map is followed by its contents. It holds no quaternion,
 * TUMBLE_NUMBERS or TUMBLE_STRINGS. A string has `count` bytes, which may include zeros. */

/* The values of the TUMBLE_EVENT_REMOTE or TUMBLE_EVENT_ANSWER just polled. The second returns the type. */
uint32_t tumble_remote_count(const TumbleClient *client);
int32_t tumble_remote_value(const TumbleClient *client, uint32_t index, TumbleValue *value);
/* It leaves with the next poll. A string whose `count` is 0 ends at its NUL. Returns 0, and sends nothing, for a
 * spectator, a closed client, what is no RemoteEvent, ill-formed or infinite values, or more than 4,096 bytes; and
 * while 512 KiB of reliable events are waiting, as in an outage. */
int32_t tumble_send(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count);
/* The same for a RemoteFunction. Returns the call's number, which its TUMBLE_EVENT_ANSWER or TUMBLE_EVENT_CALL_FAILED
 * has too. */
uint32_t tumble_call(TumbleClient *client, TumbleId remote, const TumbleValue *values, uint32_t count);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
