/* Makes HTTP requests on a thread of its own, since a TLS handshake or a name's look-up would make a tick late.
 * It speaks only HTTP and HTTPS, follows no redirect and uses no proxy. */
#pragma once

#include "server/script/scripts.h"

enum { HTTP_MAX_AT_ONCE = 16, HTTP_MAX_BODY_BYTES = 1 << 20, HTTP_MAX_HEADER_BYTES = 32 << 10 };

typedef struct HttpClient HttpClient;

/* NULL with a reason. */
HttpClient *http_client_create(Error *err);
/* Abandons what is under way. Accepts NULL. */
void http_client_destroy(HttpClient *client);
/* Copies the request. Its timeout runs from now, even while it waits for its turn. */
void http_client_send(HttpClient *client, const HttpRequest *request);
/* Each request gets one response, which lasts until the next call. False if none is ready. */
bool http_client_take(HttpClient *client, HttpResponse *response);
/* Requests whose responses have not been taken. */
uint32_t http_client_pending(const HttpClient *client);
