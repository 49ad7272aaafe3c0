/* The HTTP side of the web address, by libmicrohttpd. It is one of the hub's carriers, so it runs once a tick. */
#include "server/web/web.h"

#include "base/json/writer.h"
#include "base/open_files.h"
#include "base/utf8.h"
#include "net/server_socket.h"
#include "net/webrtc/webrtc.h"
#include "net/websocket/websocket.h"
#include "server/web/art.h"
#include "server/web/files.h"
#include "server/web/guard.h"
#include "server/web/tls.h"

#include <errno.h>
#include <ifaddrs.h>
#include <microhttpd.h>
#include <netinet/tcp.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    MAX_VISITS = 512, /* connections that are no WebSocket; one more ends the one that has been quiet for longest */
    MAX_VISITS_PER_ADDRESS = 48,
    ACCEPTS_PER_POLL = 32,
    REQUEST_MS = 10000, /* for the whole of a request to come, however it trickles */
    RESPONSE_MS = 300000,
    IDLE_SECONDS = 15,
    HEAD_BYTES = 16 << 10,
    MAX_CANDIDATES = 6,
};

#define PAGE_POLICY                                                                                                    \
    "default-src 'self' blob: data:; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; object-src 'none'; "      \
    "frame-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors "                                          \
    "'none'; require-trusted-types-for 'script'"

typedef struct Visit {
    int socket;
    uint64_t network, deadline_ms;
    NetAddress asked; /* the address of ours that it came to */
} Visit;

typedef struct Site {
    Carrier carrier;
    PipeOwner *hub;
    Carrier *websockets, *rtc; /* the second may be NULL */
    struct MHD_Daemon *http;
    int listener;
    NetAddress address, public_address; /* the second has port 0 if there is none */
    WebGuard guard;
    WebFiles files;
    WebArt art;
    WebCosts costs;
    TlsFront *tls; /* may be NULL */
    Array(Visit) visits;
    uint64_t now_ms;
} Site;

/* ---- Connections ---- */

static int socket_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* A deadline of 0 forgets it. */
static void set_deadline(Site *site, int socket, uint64_t deadline_ms) {
    for (uint32_t i = site->visits.count; i--;)
        if (site->visits.items[i].socket == socket && !(site->visits.items[i].deadline_ms = deadline_ms))
            array_swap_remove(&site->visits, i);
}

static void note_connection(void *site, struct MHD_Connection *connection, void **context,
                            enum MHD_ConnectionNotificationCode code) {
    (void)context;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) set_deadline(site, socket_of(connection), 0);
}

static void note_answered(void *context, struct MHD_Connection *connection, void **kept,
                          enum MHD_RequestTerminationCode code) {
    (void)kept, (void)code;
    set_deadline(context, socket_of(connection), ((Site *)context)->now_ms + REQUEST_MS);
}

/* libmicrohttpd then finds it closed. */
static void end_visit(Site *site, Visit visit, NetDrop why) {
    shutdown(visit.socket, SHUT_RDWR);
    set_deadline(site, visit.socket, 0);
    site->hub->transport.traffic.drops[why]++;
}

static bool make_room(Site *site, NetAddress peer) {
    const Visit *first_due = site->visits.items;
    uint32_t alike = 0;
    array_each(const Visit, visit, &site->visits) {
        alike += visit->network == net_address_network(peer);
        if (visit->deadline_ms < first_due->deadline_ms) first_due = visit;
    }
    if (alike >= MAX_VISITS_PER_ADDRESS && !web_guard_is_proxy(&site->guard, peer)) return false;
    if (site->visits.count >= MAX_VISITS) end_visit(site, *first_due, NET_DROP_NO_ROOM);
    return true;
}

static void poll_site(Carrier *carrier, uint64_t now_ms) {
    Site *site = (Site *)carrier;
    site->now_ms = now_ms;
    for (int taken = 0, tried = 0; taken < ACCEPTS_PER_POLL && tried < 8 * ACCEPTS_PER_POLL; tried++) {
        struct sockaddr_storage from;
        socklen_t size = sizeof from;
        int socket = accept(site->listener, (struct sockaddr *)&from, &size);
        if (socket < 0) break;
        if (!make_room(site, net_address_from_socket(&from))) {
            site->hub->transport.traffic.drops[NET_DROP_ADDRESS_LIMIT]++;
            close(socket);
            continue;
        }
        taken++;
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        struct sockaddr_storage bound = {AF_INET};
        getsockname(socket, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
        if (site->tls && (socket = tls_wrap(site->tls, socket)) < 0) continue;
        array_push(&site->visits, (Visit){socket, net_address_network(net_address_from_socket(&from)),
                                          now_ms + REQUEST_MS, net_address_from_socket(&bound)});
        if (MHD_add_connection(site->http, socket, (struct sockaddr *)&from, size) == MHD_NO)
            set_deadline(site, socket, 0);
    }
    for (uint32_t i = site->visits.count; i--;)
        if (site->visits.items[i].deadline_ms <= now_ms)
            end_visit(site, site->visits.items[i], NET_DROP_HANDSHAKE_TIMEOUT);
    if (site->tls) tls_pump(site->tls, now_ms);
    MHD_run(site->http);
}

/* ---- Requests ---- */

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result keep_last_forwarder(void *asker, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    if (strcasecmp(name, "X-Forwarded-For") == 0) ((WebAsker *)asker)->forwarded_for = value;
    return MHD_YES;
}

static WebAsker asker_of(struct MHD_Connection *connection) {
    WebAsker asker = {
        net_address_from_socket(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr),
        header(connection, "Host"), header(connection, "Origin"), NULL, header(connection, "X-Forwarded-Host")};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, keep_last_forwarder, &asker);
    return asker;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, struct MHD_Response *response,
                               const char *type) {
    if (!response) return MHD_NO;
    if (type) MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cache-Control", "no-cache");
    MHD_add_response_header(response, "Vary", "Origin, Accept-Encoding");
    /* The guard has let the origin pass, or this is its refusal. */
    if (header(connection, "Origin"))
        MHD_add_response_header(response, "Access-Control-Allow-Origin", header(connection, "Origin"));
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond_text(struct MHD_Connection *connection, unsigned status, const char *text) {
    return respond(connection, status,
                   MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT),
                   "text/plain; charset=utf-8");
}

/* It frees the JSON. */
static enum MHD_Result respond_json(struct MHD_Connection *connection, Json *json) {
    char *text = json_to_text(json);
    json_free(json);
    utf8_repair(text);
    return respond(connection, MHD_HTTP_OK, MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE),
                   "application/json");
}

static void release_socket(void *handle) { MHD_upgrade_action(handle, MHD_UPGRADE_ACTION_CLOSE); }

static void take_socket(void *context, struct MHD_Connection *connection, void *kept, const char *early,
                        size_t early_bytes, MHD_socket socket, struct MHD_UpgradeResponseHandle *handle) {
    (void)kept;
    Site *site = context;
    WebAsker asker = asker_of(connection);
    set_deadline(site, socket_of(connection), 0);
    MHD_upgrade_action(handle, MHD_UPGRADE_ACTION_CORK_OFF);
    websockets_add(site->websockets, &(WebSocketDef){socket, web_guard_client(&site->guard, &asker),
                                                     (const uint8_t *)early, early_bytes, release_socket, handle});
}

static enum MHD_Result upgrade(Site *site, struct MHD_Connection *connection) {
    const char *wanted = header(connection, "Upgrade"), *key = header(connection, "Sec-WebSocket-Key"),
               *version = header(connection, "Sec-WebSocket-Version");
    if (!wanted || strcasecmp(wanted, "websocket") != 0 || !key || !version || strcmp(version, "13") != 0)
        return respond_text(connection, MHD_HTTP_BAD_REQUEST,
                            "this is for WebSocket; a proxy must pass Upgrade and Connection on");
    struct MHD_Response *response = MHD_create_response_for_upgrade(take_socket, site);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Upgrade", "websocket");
    MHD_add_response_header(response, "Sec-WebSocket-Accept",
                            websocket_accept_key(key, (char[WEBSOCKET_ACCEPT_BYTES]){0}));
    return respond(connection, MHD_HTTP_SWITCHING_PROTOCOLS, response, NULL);
}

static void add_candidate(Json *list, NetAddress address, uint16_t port) {
    address.port = port;
    if (list->count < MAX_CANDIDATES)
        json_add(list, NULL, json_new_text(net_address_format(address, (char[NET_ADDRESS_TEXT_BYTES]){0})));
}

/* The address that the request came to, unless a proxy on this machine hides that: then those of its interfaces. */
static void list_candidates(const Site *site, struct MHD_Connection *connection, Json *list) {
    NetAddress asked = site->address;
    array_each(const Visit, visit, &site->visits)
        if (visit->socket == socket_of(connection)) asked = visit->asked;
    if (site->public_address.port) add_candidate(list, site->public_address, site->public_address.port);
    add_candidate(list, asked, site->address.port);
    struct ifaddrs *interfaces;
    if (site->public_address.port || !net_address_is_loopback(asked) || !net_address_is_wildcard(site->address) ||
        getifaddrs(&interfaces))
        return;
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
        int family = each->ifa_addr ? each->ifa_addr->sa_family : AF_UNSPEC;
        if (family != AF_INET && (family != AF_INET6 || net_address_is_ipv4(site->address))) continue;
        NetAddress own = net_address_from_socket(each->ifa_addr);
        if (!net_address_is_loopback(own) && own.ip[0] != 0xfe /* link-local */)
            add_candidate(list, own, site->address.port);
    }
    freeifaddrs(interfaces);
}

/* Without WebRTC it has no candidates. */
static enum MHD_Result describe_session(const Site *site, struct MHD_Connection *connection) {
    Json *json = json_new(JSON_OBJECT), *candidates = json_add(json, "candidates", json_new(JSON_LIST));
    if (site->rtc) {
        RtcTicket ticket = webrtc_ticket(site->rtc);
        list_candidates(site, connection, candidates);
        json_add(json, "name", json_new_text(ticket.name));
        json_add(json, "password", json_new_text(ticket.password));
        json_add(json, "fingerprint", json_new_text(ticket.fingerprint));
    }
    return respond_json(connection, json);
}

static enum MHD_Result describe_costs(const Site *site, struct MHD_Connection *connection) {
    const WebCosts *costs = &site->costs;
    Json *json = costs->describe ? costs->describe(costs->context, header(connection, "Authorization")) : NULL;
    return json ? respond_json(connection, json)
                : respond_text(connection, MHD_HTTP_FORBIDDEN, "this needs the key that tumble ctl top prints");
}

static bool open_art(Site *site, struct MHD_Connection *connection, WebFile *file) {
    const char *name = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "mesh");
    char path[PROJECT_PATH_BYTES];
    return name &&
           web_art_find(&site->art, name, MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "uri"),
                        site->now_ms, path) &&
           web_file_open_in(site->art.world->project, path, file);
}

static enum MHD_Result serve_file(Site *site, struct MHD_Connection *connection, const char *path) {
    const char *encodings = header(connection, "Accept-Encoding"), *held = header(connection, "If-None-Match");
    WebFile file;
    if (strcmp(path, "/art") == 0 ? !open_art(site, connection, &file)
                                  : !web_files_open(&site->files, path, encodings && strstr(encodings, "gzip"), &file))
        return respond_text(connection, MHD_HTTP_NOT_FOUND,
                            site->files.page
                                ? "there is no such file"
                                : "there is no such file, and the page has not been built: run tools/build-web");
    struct MHD_Response *response = MHD_create_response_from_fd64(file.bytes, file.descriptor);
    if (!response) return close(file.descriptor), MHD_NO;
    MHD_add_response_header(response, "ETag", file.tag);
    if (file.gzipped) MHD_add_response_header(response, "Content-Encoding", "gzip");
    if (file.is_ours) MHD_add_response_header(response, "Content-Security-Policy", PAGE_POLICY);
    return respond(connection, held && strcmp(held, file.tag) == 0 ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, response,
                   file.type);
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *body, size_t *body_bytes, void **kept) {
    (void)version, (void)body;
    Site *site = context;
    bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    if (*body_bytes) return MHD_NO;
    /* An answer in the first call would close the connection, as it does for other methods. */
    if (reads && !*kept) return *kept = site, MHD_YES;
    set_deadline(site, socket_of(connection), site->now_ms + RESPONSE_MS);
    WebAsker asker = asker_of(connection);
    const char *objection = web_guard_objection(&site->guard, &asker);
    if (objection) return respond_text(connection, MHD_HTTP_FORBIDDEN, objection);
    if (!reads) return respond_text(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD are answered");
    if (strcmp(path, "/play") == 0) return upgrade(site, connection);
    if (strcmp(path, "/costs") == 0) return describe_costs(site, connection);
    return strcmp(path, "/rtc") == 0 ? describe_session(site, connection) : serve_file(site, connection, path);
}

/* ---- Starting and stopping ---- */

/* It comes after the WebSockets' own. */
static void flush(Carrier *carrier) {
    Site *site = (Site *)carrier;
    if (site->tls) tls_pump(site->tls, site->now_ms);
}

static void destroy(Carrier *carrier) {
    Site *site = (Site *)carrier;
    if (site->http) MHD_stop_daemon(site->http);
    if (site->listener >= 0) close(site->listener);
    web_files_free(&site->files);
    web_art_free(&site->art);
    array_free(&site->guard.proxies);
    array_free(&site->visits);
    tls_destroy(site->tls);
    free(site);
}

static bool start_http(Site *site, const WebDef *def, Error *err) {
    if (!def->certificate != !def->key) return fail(err, "give both --web-cert and --web-key, or neither");
    if (def->key && !(site->tls = tls_create(def->certificate, def->key, err))) return false;
    /* With TLS each WebSocket takes three descriptors. */
    allow_many_open_files();
    site->http = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_UPGRADE | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, answer,
                                  site, MHD_OPTION_CONNECTION_LIMIT, 2 * def->hub.max_peers + 2 * MAX_VISITS,
                                  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                                  (size_t)HEAD_BYTES, MHD_OPTION_NOTIFY_CONNECTION, note_connection, site,
                                  MHD_OPTION_NOTIFY_COMPLETED, note_answered, site, MHD_OPTION_END);
    return site->http || fail(err, "cannot start the HTTP server");
}

static bool read_public_address(Site *site, const char *text, Error *err) {
    char whole[300];
    const char *colon = strrchr(text, ':');
    bool bare_ipv6 = text[0] != '[' && colon != strchr(text, ':'),
         has_port = colon && !bare_ipv6 && !strchr(colon, ']');
    snprintf(whole, sizeof whole, has_port ? "%s" : bare_ipv6 ? "[%s]:%u" : "%s:%u", text, site->address.port);
    return net_address_parse(whole, &site->public_address, err) || fail_in(err, "--web-public-address: ");
}

static bool start(Site *site, const WebDef *def, Error *err) {
    char name[NET_ADDRESS_TEXT_BYTES];
    if (!web_guard_init(&site->guard, def->is_private, def->origins, def->proxies, err) ||
        !web_files_init(&site->files, def->root, def->private_files, err))
        return false;
    net_address_format(site->address, name);
    if ((site->listener = server_socket_open(&site->address, SOCK_STREAM, true)) < 0)
        return fail(err, "cannot listen on TCP %s: %s", name, strerror(errno));
    if ((def->public_address && !read_public_address(site, def->public_address, err)) || !start_http(site, def, err) ||
        !(site->websockets = websockets_create(site->hub, false, err)))
        return false;
    hub_add_carrier(site->hub, site->websockets);
    if (!def->rtc) return true;
    if (!(site->rtc = webrtc_listen(site->hub, &site->address, def->hub.limits.handshake_ms, err)))
        return fail_in(err, "cannot listen on UDP %s: ", net_address_format(site->address, name));
    hub_add_carrier(site->hub, site->rtc);
    return true;
}

Transport *web_listen(WebDef *def, Error *err) {
    PipeOwner *hub = hub_create(&def->hub);
    Site *site = memory_copy(
        &(Site){{poll_site, flush, destroy}, hub, .listener = -1, def->address, .art = {def->world}, def->costs},
        sizeof *site);
    hub_add_carrier(hub, &site->carrier);
    if (!start(site, def, err)) return net_destroy(&hub->transport), NULL;
    def->address = site->address;
    return &hub->transport;
}
