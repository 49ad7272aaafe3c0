#include "server/host/admin.h"

#include "server/host/routes.h"

#include <errno.h>
#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CONNECTIONS = 128, IDLE_SECONDS = 10 };

struct Admin {
    Daemon *daemon;
    struct MHD_Daemon *http;
    NetAddress address;
    uv_poll_t activity;
    uv_timer_t timer;
};

static unsigned write_answer(Daemon *daemon, const Route *route, const char *method, FILE *body) {
    if (!route) {
        fputs("no such route; there are", body);
        for (const Route *known = routes; known->path; known++) fprintf(body, " %s", known->path);
        fputs("\n", body);
        return MHD_HTTP_NOT_FOUND;
    }
    if (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0)
        return route->write(daemon, body) ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
    fputs("use GET\n", body);
    return MHD_HTTP_METHOD_NOT_ALLOWED;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload, size_t *upload_size,
                                  void **request) {
    (void)version, (void)upload, (void)upload_size, (void)request;
    const Route *route = routes;
    while (route->path && strcmp(route->path, path) != 0) route++;
    char *text = NULL;
    size_t size = 0;
    FILE *body = open_memstream(&text, &size);
    if (!body) return MHD_NO;
    unsigned status = write_answer(((Admin *)context)->daemon, route->path ? route : NULL, method, body);
    fclose(body);
    struct MHD_Response *response = MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY);
    free(text);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Content-Type", status == MHD_HTTP_OK ? route->content_type : "text/plain");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED) MHD_add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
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

/* The socket is opened here, since libmicrohttpd keeps the cause of a failure to itself. Returns it, or -1. */
static int listen_on(NetAddress *address) {
    struct sockaddr_in local = {.sin_family = AF_INET, .sin_port = htons(address->port), .sin_addr = {address->host}};
    socklen_t size = sizeof local;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0) return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&local, size) == 0 && listen(listener, MAX_CONNECTIONS) == 0 &&
        getsockname(listener, (struct sockaddr *)&local, &size) == 0) {
        address->port = ntohs(local.sin_port);
        return listener;
    }
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

Admin *admin_create(Daemon *daemon, Error *err) {
    Admin *admin = memory_new(1, sizeof *admin);
    *admin = (Admin){daemon, .address = daemon->settings->admin_address};
    int listener = listen_on(&admin->address);
    if (listener >= 0)
        admin->http = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, admin, MHD_OPTION_LISTEN_SOCKET,
                                       listener, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
                                       MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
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

void admin_destroy(Admin *admin) {
    if (!admin) return;
    MHD_stop_daemon(admin->http);
    free(admin);
}

NetAddress admin_address(const Admin *admin) { return admin->address; }
