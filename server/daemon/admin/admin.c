#include "server/daemon/admin/admin.h"

#include "base/clock.h"
#include "base/utf8.h"
#include "net/server_socket.h"
#include "server/daemon/admin/admin_token.h"
#include "server/daemon/admin/routes.h"

#include <errno.h>
#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 128,
    MAX_WAITING = 32,
    IDLE_SECONDS = 10,
    MAX_BODY_BYTES = 64 << 10,
    MAX_LARGE_BODY_BYTES = 8 << 20
};

typedef struct Exchange {
    struct MHD_Connection *connection;
    const Route *route;
    unsigned status; /* CALL_GOES_ON until there is an answer */
    Call call;
    Array(char) body;
    bool too_large;
} Exchange;

struct Admin {
    Daemon *daemon;
    struct MHD_Daemon *http;
    NetAddress address;
    AdminToken token;
    Array(Exchange *) waiting;                  /* their connections are suspended */
    Array(struct MHD_Connection *) connections; /* by when each connected or last began a request, oldest first */
    bool stopping;
    uv_poll_t activity;
    uv_timer_t timer;
};

/* False if it was not listed, having been evicted. */
static bool unlist(Admin *admin, const struct MHD_Connection *connection) {
    uint32_t kept = 0, count = admin->connections.count;
    array_each(struct MHD_Connection *, each, &admin->connections)
        if (*each != connection) admin->connections.items[kept++] = *each;
    admin->connections.count = kept;
    return kept < count;
}

static void mark_recent(Admin *admin, struct MHD_Connection *connection) {
    if (unlist(admin, connection)) array_push(&admin->connections, connection);
}

static bool is_waiting(const Admin *admin, const struct MHD_Connection *connection) {
    array_each(Exchange *, exchange, &admin->waiting)
        if ((*exchange)->connection == connection) return true;
    return false;
}

/* A newcomer always gets in, or idle and slow connections could keep a health check out. */
static void on_connection(void *context, struct MHD_Connection *connection, void **unused,
                          enum MHD_ConnectionNotificationCode what) {
    (void)unused;
    Admin *admin = context;
    if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
        unlist(admin, connection);
        return;
    }
    array_push(&admin->connections, connection);
    if (admin->connections.count <= MAX_CONNECTIONS) return;
    _Static_assert(MAX_WAITING < MAX_CONNECTIONS, "some older connection is not waiting");
    struct MHD_Connection **oldest = admin->connections.items;
    while (is_waiting(admin, *oldest)) oldest++;
    /* libmicrohttpd sees the end of the stream in its next run, and closes the socket. */
    shutdown(MHD_get_connection_info(*oldest, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, SHUT_RDWR);
    unlist(admin, *oldest);
    admin->daemon->evicted_connections++;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **request,
                         enum MHD_RequestTerminationCode why) {
    (void)context, (void)connection, (void)why;
    Exchange *exchange = *request;
    if (!exchange) return;
    call_free(&exchange->call);
    array_free(&exchange->body);
    free(exchange);
    *request = NULL;
}

static unsigned refuse_path(Call *call) {
    char paths[256] = "";
    for (const Route *route = routes; route->path; route++)
        snprintf(paths + strlen(paths), sizeof paths - strlen(paths), " %s", route->path);
    return call_fail(call, MHD_HTTP_NOT_FOUND, "no such route; there are%s", paths);
}

/* All that the head of a request decides, so that no stranger's body is read. */
static unsigned screen(Admin *admin, Exchange *exchange, const char *path, const char *method) {
    const Route *route = routes;
    Call *call = &exchange->call;
    while (route->path && strcmp(route->path, path) != 0) route++;
    exchange->route = route;
    if (!route->path) return refuse_path(call);
    const char *authorization = MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, "Authorization");
    call->has_token = admin_token_matches(&admin->token, authorization);
    if (!route->open_type && !call->has_token) {
        admin->daemon->unauthorized_requests++;
        return call_fail(call, MHD_HTTP_UNAUTHORIZED, "%s",
                         !admin->token.text[0] ? "this route is closed, since the server has no --admin-token-file"
                         : authorization       ? "the token is wrong"
                                               : "this route needs the header Authorization: Bearer TOKEN");
    }
    if (strcmp(strcmp(method, "HEAD") == 0 ? "GET" : method, route->method) != 0)
        return call_fail(call, MHD_HTTP_METHOD_NOT_ALLOWED, "use %s", route->method);
    return CALL_GOES_ON;
}

static enum MHD_Result add_argument(void *arguments, enum MHD_ValueKind kind, const char *key, const char *value) {
    (void)kind;
    json_add(arguments, key, json_new_text(value ? value : ""));
    return MHD_YES;
}

static unsigned refuse_for_shutdown(Call *call) {
    return call_fail(call, MHD_HTTP_SERVICE_UNAVAILABLE, "the server has shut down");
}

static uint32_t body_limit(const Route *route) {
    return route->takes_large_body ? MAX_LARGE_BODY_BYTES : MAX_BODY_BYTES;
}

static unsigned begin(Admin *admin, Exchange *exchange) {
    Call *call = &exchange->call;
    if (admin->stopping) return refuse_for_shutdown(call);
    if (exchange->too_large)
        return call_fail(call, MHD_HTTP_CONTENT_TOO_LARGE, "a body has at most %u bytes", body_limit(exchange->route));
    if (exchange->route->go_on && admin->waiting.count == MAX_WAITING)
        return call_fail(call, MHD_HTTP_TOO_MANY_REQUESTS, "%d calls are waiting already", MAX_WAITING);
    if (exchange->body.count && strcmp(exchange->route->method, "POST") == 0) {
        array_push(&exchange->body, 0);
        call->arguments = json_parse(exchange->body.items, NULL);
        if (!json_is(call->arguments, JSON_OBJECT))
            return call_fail(call, MHD_HTTP_BAD_REQUEST, "the body is no JSON object");
    } else {
        call->arguments = json_new(JSON_OBJECT);
        MHD_get_connection_values(exchange->connection, MHD_GET_ARGUMENT_KIND, add_argument, call->arguments);
    }
    if (exchange->route->open_type && !call_open_text(call)) return MHD_HTTP_SERVICE_UNAVAILABLE;
    call->began = clock_now_ns();
    return exchange->route->begin(admin->daemon, call);
}

static void write_json(Call *call) {
    call->body = json_to_text(call->answer);
    call->size = call->body ? strlen(call->body) + 1 : 0;
    if (!call->body) return;
    utf8_repair(call->body);
    call->body[call->size - 1] = '\n';
}

static enum MHD_Result answer(Exchange *exchange) {
    if (exchange->call.text)
        fflush(exchange->call.text);
    else
        write_json(&exchange->call);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(exchange->call.size, exchange->call.body, MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    const Route *route = exchange->route;
    MHD_add_response_header(response, "Content-Type",
                            exchange->call.text && route->open_type ? route->open_type : "application/json");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (exchange->status == MHD_HTTP_UNAUTHORIZED) MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (exchange->status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, "Allow", strcmp(route->method, "GET") == 0 ? "GET, HEAD" : route->method);
    enum MHD_Result result = MHD_queue_response(exchange->connection, exchange->status, response);
    MHD_destroy_response(response);
    return result;
}

static void take_upload(Exchange *exchange, const char *upload, size_t size) {
    uint32_t used = exchange->body.count;
    exchange->too_large |= used + size > body_limit(exchange->route);
    if (exchange->too_large) return;
    array_resize(&exchange->body, used + (uint32_t)size);
    memcpy(exchange->body.items + used, upload, size);
}

/* Called for the head, for each piece of the body, at its end, and again after a resume. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload, size_t *upload_size,
                                  void **request) {
    (void)version;
    Admin *admin = context;
    Exchange *exchange = *request;
    if (!exchange) {
        mark_recent(admin, connection);
        *request = exchange =
            memory_copy(&(Exchange){connection, .call.answer = json_new(JSON_OBJECT)}, sizeof *exchange);
        exchange->status = screen(admin, exchange, path, method);
        return exchange->status == CALL_GOES_ON ? MHD_YES : answer(exchange);
    }
    if (*upload_size) {
        take_upload(exchange, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    if (exchange->status == CALL_GOES_ON) exchange->status = begin(admin, exchange);
    if (exchange->status != CALL_GOES_ON) return answer(exchange);
    array_push(&admin->waiting, exchange);
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void run(uv_timer_t *timer) {
    Admin *admin = timer->data;
    MHD_run(admin->http);
    /* Never 0: libuv runs such a timer again before it polls, which would starve the ticks. */
    MHD_UNSIGNED_LONG_LONG wait_ms;
    if (MHD_get_timeout(admin->http, &wait_ms) == MHD_YES) uv_timer_start(timer, run, wait_ms + 1, 0);
}

static void on_activity(uv_poll_t *activity, int status, int events) {
    (void)status, (void)events;
    run(&((Admin *)activity->data)->timer);
}

Admin *admin_create(Daemon *daemon, Error *err) {
    const char *token_file = daemon->settings->admin_token_file;
    AdminToken token = {0};
    if (token_file &&
        !(admin_token_make(token_file, &daemon->settings->log, err) && admin_token_read(token_file, &token, err))) {
        error_prefix(err, "--admin-token-file: ");
        return NULL;
    }
    Admin *admin = memory_new(1, sizeof *admin);
    *admin = (Admin){daemon, .address = daemon->settings->admin_address, token};
    /* The socket is opened here, since libmicrohttpd keeps the cause of a failure to itself. */
    int listener = server_socket_open(&admin->address, SOCK_STREAM, false);
    /* The library's own limit leaves room for evicted connections that it has yet to close. */
    if (listener >= 0)
        admin->http =
            MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, admin,
                             MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, 2U * MAX_CONNECTIONS,
                             MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED,
                             on_completed, NULL, MHD_OPTION_NOTIFY_CONNECTION, on_connection, admin, MHD_OPTION_END);
    if (!admin->http) {
        error_set(err, "cannot listen on TCP %s (--admin): %s", daemon->settings->admin, strerror(errno));
        free(admin);
        return NULL;
    }
    uv_timer_init(&daemon->loop, &admin->timer);
    uv_poll_init(&daemon->loop, &admin->activity, MHD_get_daemon_info(admin->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    admin->timer.data = admin->activity.data = admin;
    uv_poll_start(&admin->activity, UV_READABLE, on_activity);
    run(&admin->timer);
    return admin;
}

void admin_after_tick(Admin *admin) {
    uint32_t kept = 0, count = admin->waiting.count;
    array_each(Exchange *, waiting, &admin->waiting) {
        Exchange *exchange = *waiting;
        exchange->status = exchange->route->go_on(admin->daemon, &exchange->call);
        mark_recent(admin, exchange->connection);
        if (exchange->status == CALL_GOES_ON)
            admin->waiting.items[kept++] = exchange;
        else
            MHD_resume_connection(exchange->connection);
    }
    admin->waiting.count = kept;
    if (kept < count) uv_timer_start(&admin->timer, run, 0, 0);
}

void admin_destroy(Admin *admin) {
    if (!admin) return;
    admin->stopping = true;
    array_each(Exchange *, exchange, &admin->waiting) {
        (*exchange)->status = refuse_for_shutdown(&(*exchange)->call);
        MHD_resume_connection((*exchange)->connection);
    }
    /* An answer takes one run to be queued, and another to be sent. */
    for (int runs = 0; runs < 3; runs++) MHD_run(admin->http);
    MHD_stop_daemon(admin->http);
    array_free(&admin->waiting);
    array_free(&admin->connections);
    free(admin);
}

bool admin_is_awaited(const Admin *admin) { return admin->waiting.count > 0; }
NetAddress admin_address(const Admin *admin) { return admin->address; }
