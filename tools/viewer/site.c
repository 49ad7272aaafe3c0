#include "tools/viewer/site.h"

#include "base/array.h"
#include "base/clock.h"
#include "tools/viewer/embedded.h"
#include "tools/viewer/guard.h"
#include "tools/viewer/visit.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <string.h>

enum {
    MAX_VISITS = 8,
    MAX_CONNECTIONS = 128,
    MAX_REQUEST_BYTES = 4096,
    IDLE_SECONDS = 30,
    BUSY_WAIT_MS = 2, /* how finely a link's delays are kept */
    IDLE_WAIT_MS = 200,
    PING_MS = 50, /* so that the plot of the round trip follows the sliders */
};

extern const EmbeddedFile viewer_page[];

typedef struct Seat {
    Visit *visit;    /* NULL while it is free */
    uint64_t number; /* never used again, not even by the next viewer on this port */
} Seat;

struct Site {
    SiteDef def;
    struct MHD_Daemon *http;
    Seat seats[MAX_VISITS];
    uint32_t joins;
};

typedef struct Upload {
    size_t size;
    char text[MAX_REQUEST_BYTES];
} Upload;

static double seconds_now(void) { return (double)clock_now_ns() * 1e-9; }

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type, const void *bytes,
                               size_t size) {
    struct MHD_Response *response = MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    guard_add_headers(response);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why) {
    return respond(connection, status, "text/plain; charset=utf-8", why, strlen(why));
}

static const char *type_of(const char *name) {
    const char *ending = strrchr(name, '.');
    if (strcmp(ending, ".html") == 0) return "text/html; charset=utf-8";
    if (strcmp(ending, ".svg") == 0) return "image/svg+xml";
    return strcmp(ending, ".css") == 0 ? "text/css" : "text/javascript";
}

static enum MHD_Result serve_file(const Site *site, struct MHD_Connection *connection, const char *path) {
    const char *name = strcmp(path, "/") == 0 ? "index.html" : path + (path[0] == '/');
    if (strcmp(name, "three.js") == 0)
        return respond(connection, MHD_HTTP_OK, type_of(name), site->def.three, site->def.three_size);
    for (const EmbeddedFile *file = viewer_page; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return respond(connection, MHD_HTTP_OK, type_of(name), file->bytes, file->size);
    return refuse(connection, MHD_HTTP_NOT_FOUND, "no such file");
}

static void vacate(Seat *seat) {
    visit_destroy(seat->visit);
    seat->visit = NULL;
}

/* A given token says itself whether it plays. */
static TumbleOptions options_for(Site *site, const cJSON *request) {
    Credentials *credentials = &site->def.credentials;
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(request, "name"));
    bool watches = !credentials->token && cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(request, "spectator"));
    return (TumbleOptions){sizeof(TumbleOptions), watches ? TUMBLE_SPECTATOR : TUMBLE_PLAYER, name, .ping_ms = PING_MS,
                           .token = credentials_token(credentials, site->joins++, name ? name : "Player", watches)};
}

static unsigned join(Site *site, const cJSON *request, FILE *answer) {
    Seat *seat = site->seats;
    while (seat < site->seats + MAX_VISITS && seat->visit) seat++;
    Error err;
    TumbleOptions options = options_for(site, request);
    if (seat == site->seats + MAX_VISITS) {
        error_set(&err, "this viewer already has %d pages open", MAX_VISITS);
    } else if ((seat->visit = visit_create(site->def.server, &options, seconds_now(), &err))) {
        char server[NET_ADDRESS_TEXT_BYTES];
        seat->number = clock_now_ns() & ((UINT64_C(1) << 52) - 1);
        fprintf(answer, "{\"visit\":%" PRIu64 ",\"server\":\"%s\",\"once\":%s}", seat->number,
                net_address_format(site->def.server, server), site->def.credentials.token ? "true" : "false");
        return MHD_HTTP_OK;
    }
    fputs(err.text, answer);
    return MHD_HTTP_SERVICE_UNAVAILABLE;
}

static unsigned write_answer(Site *site, const char *path, const cJSON *request, FILE *answer) {
    if (strcmp(path, "/join") == 0) return join(site, request, answer);
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(request, "visit"));
    for (Seat *seat = site->seats; seat < site->seats + MAX_VISITS; seat++) {
        if (!seat->visit || (double)seat->number != number) continue;
        if (strcmp(path, "/leave") == 0)
            vacate(seat);
        else
            visit_frame(seat->visit, request, seconds_now(), answer);
        return MHD_HTTP_OK;
    }
    fputs("this page was silent for too long", answer);
    return MHD_HTTP_GONE;
}

static enum MHD_Result serve_post(Site *site, struct MHD_Connection *connection, const char *path,
                                  const Upload *upload) {
    if (strcmp(path, "/join") != 0 && strcmp(path, "/frame") != 0 && strcmp(path, "/leave") != 0)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "no such route");
    cJSON *request = cJSON_ParseWithLength(upload->text, upload->size);
    char *bytes = NULL;
    size_t size = 0;
    FILE *answer = cJSON_IsObject(request) ? open_memstream(&bytes, &size) : NULL;
    unsigned status = answer ? write_answer(site, path, request, answer) : MHD_HTTP_BAD_REQUEST;
    cJSON_Delete(request);
    if (!answer) return refuse(connection, status, "expected a JSON object");
    fclose(answer);
    enum MHD_Result result = respond(connection, status, "application/octet-stream", bytes, size);
    free(bytes);
    return result;
}

static enum MHD_Result on_request(void *site, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version, const char *bytes, size_t *size, void **kept) {
    (void)version;
    Upload *upload = *kept;
    if (!upload) {
        const char *objection = guard_objection(connection, method, path);
        if (objection) return refuse(connection, MHD_HTTP_FORBIDDEN, objection);
        *kept = memory_new(1, sizeof *upload);
        return MHD_YES;
    }
    if (*size) {
        if (*size > MAX_REQUEST_BYTES - upload->size) return MHD_NO;
        memcpy(upload->text + upload->size, bytes, *size);
        upload->size += *size;
        *size = 0;
        return MHD_YES;
    }
    if (strcmp(method, "POST") == 0) return serve_post(site, connection, path, upload);
    if (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0) return serve_file(site, connection, path);
    return refuse(connection, MHD_HTTP_NOT_IMPLEMENTED, "use GET or POST");
}

static void on_completed(void *site, struct MHD_Connection *connection, void **kept,
                         enum MHD_RequestTerminationCode why) {
    (void)site, (void)connection, (void)why;
    free(*kept);
    *kept = NULL;
}

static bool start(Site *site) {
    NetAddress *address = &site->def.listen;
    struct sockaddr_in local = {.sin_family = AF_INET, .sin_port = htons(address->port), .sin_addr = {address->host}};
    site->http =
        MHD_start_daemon(MHD_USE_EPOLL, address->port, NULL, NULL, on_request, site, MHD_OPTION_SOCK_ADDR, &local,
                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                         (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
    if (site->http) address->port = MHD_get_daemon_info(site->http, MHD_DAEMON_INFO_BIND_PORT)->port;
    return site->http;
}

Site *site_create(const SiteDef *def, Error *err) {
    Site *site = memory_new(1, sizeof *site);
    site->def = *def;
    if (start(site)) return site;
    char address[NET_ADDRESS_TEXT_BYTES];
    const char *cause = strerror(errno);
    error_set(err, "cannot listen on TCP %s (--listen): %s", net_address_format(def->listen, address), cause);
    site->def.listen.port = 0;
    if (def->any_port && start(site)) return site;
    free(site);
    return NULL;
}

void site_destroy(Site *site) {
    MHD_stop_daemon(site->http);
    for (Seat *seat = site->seats; seat < site->seats + MAX_VISITS; seat++) vacate(seat);
    free(site);
}

NetAddress site_address(const Site *site) { return site->def.listen; }

void site_run(Site *site) {
    bool busy = false;
    for (Seat *seat = site->seats; seat < site->seats + MAX_VISITS; seat++) {
        if (seat->visit && !visit_pump(seat->visit, seconds_now())) vacate(seat);
        busy |= seat->visit != NULL;
    }
    MHD_run_wait(site->http, busy ? BUSY_WAIT_MS : IDLE_WAIT_MS);
}
