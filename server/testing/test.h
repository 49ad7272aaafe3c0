/* What the files of a running test share. Lua only notes what it wants, and that goes into the input between ticks. */
#pragma once

#include "server/replicate/replicator.h"
#include "server/script/host.h"
#include "server/testing/offline.h"

typedef enum ClientStage { CLIENT_NEW, CLIENT_AT_GATE, CLIENT_IN, CLIENT_LEAVING, CLIENT_GONE } ClientStage;

/* Each is one block, with its values. */
typedef Array(RemoteMessage *) Messages;

/* It stands in for one player's connection. Its session is its place in the list. */
typedef struct TestClient {
    uint32_t session;
    ClientStage stage;
    Entrant applicant, *entrant;
    char *data; /* to store before it joins, as JSON; may be NULL */
    bool has_position;
    Vec3 position;
    PlayerInput input;
    InstanceId player;
    Viewer *viewer; /* NULL unless it is in */
    Messages outbox, inbox;
    int64_t calls;
    Error close_reason;
} TestClient;

typedef struct HttpStub {
    char *url, *headers; /* the first is a prefix */
    uint32_t status;
    uint64_t delay_ticks;
    Bytes body;
} HttpStub;

/* It owns its texts. */
typedef struct HttpCall {
    HttpRequest request;
    uint32_t stub; /* a place, or NO_INDEX */
    uint64_t tick; /* after which it was made */
    bool answered, taken;
} HttpCall;

typedef struct Test {
    Offline offline;
    uint64_t last_tick;
    Array(TestClient *) clients;
    Replicator *replicator; /* NULL until someone joins */
    Array(HttpStub) stubs;
    Array(HttpCall) http_calls;
    uint32_t first_open_call;
    size_t held_bytes; /* of messages, stubs and requests */
    Bytes scratch;
} Test;

enum { TEST_MAX_CLIENTS = 4096, TEST_MAX_HELD_BYTES = 256 << 20 };

static inline Test *test_of(lua_State *lua) { return scripts_of(lua)->server->test; }

/* ---- clients.c ---- */

void clients_before_tick(Test *test);
void clients_after_tick(Test *test);
void clients_free(Test *test);
void messages_add(Test *test, Messages *messages, const RemoteMessage *message);
void message_free(Test *test, RemoteMessage *message);

/* ---- client_api.c ---- */

int client_join(lua_State *lua);

/* ---- http_stubs.c ---- */

int http_stubs_add(lua_State *lua);
int http_stubs_take_requests(lua_State *lua);
void http_stubs_before_tick(Test *test);
void http_stubs_after_tick(Test *test);
void http_stubs_free(Test *test);
