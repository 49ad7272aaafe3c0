#include "server/daemon/http_client.h"

#include "base/clock.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>
#include <uv.h>

enum { BUSY_POLL_MS = 50, IDLE_POLL_MS = 60000, MAX_LINE_BYTES = 8200 };

typedef Array(char) Text;

typedef struct Transfer {
    uint32_t id, status;
    uint64_t deadline;
    CURL *easy;
    struct curl_slist *sent_headers;
    Text headers, body;
    bool too_large;
    char fault[CURL_ERROR_SIZE];
} Transfer;

typedef Array(Transfer *) Transfers;

struct HttpClient {
    CURLM *multi;
    uv_thread_t thread;
    Transfers running; /* the thread's own */
    Transfer *taken;   /* the caller's own, as is the next */
    uint32_t pending;
    uv_mutex_t lock; /* of the rest */
    Transfers queued, finished;
    bool stopping;
};

static void free_transfer(Transfer *transfer) {
    if (!transfer) return;
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->sent_headers);
    array_free(&transfer->headers);
    array_free(&transfer->body);
    free(transfer);
}

/* A NUL always follows the text. */
static void append(Text *text, const char *bytes, size_t count) {
    array_reserve(text, text->count + (uint32_t)count + 1);
    memcpy(text->items + text->count, bytes, count);
    text->count += (uint32_t)count;
    text->items[text->count] = 0;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context) {
    Transfer *transfer = context;
    transfer->too_large = transfer->body.count + size * count > HTTP_MAX_BODY_BYTES;
    if (!transfer->too_large) append(&transfer->body, bytes, size * count);
    return transfer->too_large ? 0 : size * count;
}

static size_t on_header(char *line, size_t size, size_t count, void *context) {
    Transfer *transfer = context;
    Text *headers = &transfer->headers;
    size_t length = strnlen(line, size * count);
    transfer->too_large = headers->count + length > HTTP_MAX_HEADER_BYTES;
    if (transfer->too_large) return 0;
    if (length >= 5 && memcmp(line, "HTTP/", 5) == 0) {
        /* Any so far were those of an interim response. */
        headers->items[headers->count = 0] = 0;
    } else if (memchr(line, ':', length)) {
        while (isspace((unsigned char)line[length - 1])) length--;
        append(headers, line, length);
        for (char *c = headers->items + headers->count - length; *c != ':'; c++) *c = (char)tolower((unsigned char)*c);
        append(headers, "\n", 1);
    }
    return size * count;
}

static void add_headers(Transfer *transfer, const char *lines) {
    /* Else libcurl would call any body a form, and ask before it sends a large one. */
    transfer->sent_headers = curl_slist_append(curl_slist_append(NULL, "Expect:"), "Content-Type:");
    for (size_t length; *lines; lines += length + (lines[length] != 0)) {
        length = strcspn(lines, "\n");
        char line[MAX_LINE_BYTES];
        /* To libcurl "Name:" means no such header, and "Name;" an empty one. */
        size_t name = strcspn(lines, ":\n");
        bool empty = name < length && name + 1 + strspn(lines + name + 1, " ") == length;
        snprintf(line, sizeof line, "%.*s%s", (int)(empty ? name : length), lines, empty ? ";" : "");
        transfer->sent_headers = curl_slist_append(transfer->sent_headers, line);
    }
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->sent_headers);
}

static void prepare(Transfer *transfer, const HttpRequest *request) {
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* nothing waits for a look-up that timed out */
#else
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    const char *authorities = getenv("SSL_CERT_FILE");
    if (authorities && authorities[0]) curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "Tumble/" TUMBLE_VERSION);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->fault);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    add_headers(transfer, request->headers);
    if (strcmp(request->method, "HEAD") == 0) {
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    } else if (strcmp(request->method, "GET") != 0) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, (long)request->size);
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body);
        curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    }
}

/* ---- The thread. It holds the lock in these, but not while libcurl works. ---- */

static void finish(HttpClient *client, Transfer *transfer, const char *fault) {
    if (fault) {
        transfer->status = transfer->body.count = 0;
        transfer->headers.items[0] = 0;
        append(&transfer->body, fault, strlen(fault));
    }
    array_push(&client->finished, transfer);
}

static void collect(HttpClient *client, CURL *easy, CURLcode result) {
    uint32_t place = 0;
    while (client->running.items[place]->easy != easy) place++;
    Transfer *transfer = client->running.items[place];
    array_swap_remove(&client->running, place);
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    transfer->status = (uint32_t)status;
    finish(client, transfer,
           transfer->too_large            ? "the response is too large"
           : result == CURLE_OK && status ? NULL
           : transfer->fault[0]           ? transfer->fault
                                          : curl_easy_strerror(result));
}

/* Responses that have not been taken count as under way, which bounds their memory. */
static void start_queued(HttpClient *client) {
    uint64_t now = clock_now_ns();
    uint32_t kept = 0;
    array_each(Transfer *, queued, &client->queued) {
        Transfer *transfer = *queued;
        if (now >= transfer->deadline) {
            finish(client, transfer, "it timed out behind other requests");
        } else if (client->running.count + client->finished.count >= HTTP_MAX_AT_ONCE) {
            client->queued.items[kept++] = transfer;
        } else if (!transfer->easy ||
                   curl_easy_setopt(transfer->easy, CURLOPT_TIMEOUT_MS,
                                    (long)((transfer->deadline - now) / 1000000 + 1)) != CURLE_OK ||
                   curl_multi_add_handle(client->multi, transfer->easy) != CURLM_OK) {
            finish(client, transfer, "libcurl could not begin the request");
        } else {
            array_push(&client->running, transfer);
        }
    }
    client->queued.count = kept;
}

static void work(void *context) {
    HttpClient *client = context;
    for (bool stopping = false; !stopping;) {
        int count;
        curl_multi_perform(client->multi, &count);
        for (const CURLMsg *message; (message = curl_multi_info_read(client->multi, &count));) {
            CURLMsg done = *message;
            curl_multi_remove_handle(client->multi, done.easy_handle);
            uv_mutex_lock(&client->lock);
            collect(client, done.easy_handle, done.data.result);
            uv_mutex_unlock(&client->lock);
        }
        uv_mutex_lock(&client->lock);
        start_queued(client);
        int patience = client->queued.count || client->running.count ? BUSY_POLL_MS : IDLE_POLL_MS;
        stopping = client->stopping;
        uv_mutex_unlock(&client->lock);
        if (!stopping) curl_multi_poll(client->multi, NULL, 0, patience, NULL);
    }
}

/* ---- The caller's side ---- */

static void free_client(HttpClient *client) {
    array_each(Transfer *, transfer, &client->running) curl_multi_remove_handle(client->multi, (*transfer)->easy);
    Transfers *lists[] = {&client->queued, &client->running, &client->finished};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        array_each(Transfer *, transfer, lists[i]) free_transfer(*transfer);
        array_free(lists[i]);
    }
    free_transfer(client->taken);
    curl_multi_cleanup(client->multi);
    curl_global_cleanup();
    uv_mutex_destroy(&client->lock);
    free(client);
}

HttpClient *http_client_create(Error *err) {
    HttpClient *client = memory_new(1, sizeof *client);
    uv_mutex_init(&client->lock);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) client->multi = curl_multi_init();
    if (client->multi && uv_thread_create(&client->thread, work, client) == 0) return client;
    error_set(err, "cannot start libcurl and its thread");
    free_client(client);
    return NULL;
}

void http_client_destroy(HttpClient *client) {
    if (!client) return;
    uv_mutex_lock(&client->lock);
    client->stopping = true;
    uv_mutex_unlock(&client->lock);
    curl_multi_wakeup(client->multi);
    uv_thread_join(&client->thread);
    free_client(client);
}

void http_client_send(HttpClient *client, const HttpRequest *request) {
    Transfer *transfer = memory_new(1, sizeof *transfer);
    *transfer = (Transfer){request->id, 0, clock_now_ns() + (uint64_t)(request->timeout * 1e9), curl_easy_init()};
    append(&transfer->headers, "", 0);
    append(&transfer->body, "", 0);
    if (transfer->easy) prepare(transfer, request);
    client->pending++;
    uv_mutex_lock(&client->lock);
    array_push(&client->queued, transfer);
    uv_mutex_unlock(&client->lock);
    curl_multi_wakeup(client->multi);
}

bool http_client_take(HttpClient *client, HttpResponse *response) {
    free_transfer(client->taken);
    uv_mutex_lock(&client->lock);
    Transfer *transfer = client->taken = client->finished.count ? client->finished.items[0] : NULL;
    if (transfer)
        memmove(client->finished.items, client->finished.items + 1, --client->finished.count * sizeof(Transfer *));
    uv_mutex_unlock(&client->lock);
    if (!transfer) return false;
    if (--client->pending) curl_multi_wakeup(client->multi);
    *response = (HttpResponse){transfer->id, transfer->status, transfer->headers.items, transfer->body.items,
                               transfer->body.count};
    return true;
}

uint32_t http_client_pending(const HttpClient *client) { return client->pending; }
