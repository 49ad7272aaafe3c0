/* TLS by GnuTLS, in front of the HTTP server, which sees each connection as a local socket in the clear.
 * libmicrohttpd's own TLS will not do: version 0.9.75 forwards an upgraded connection four bytes at a time. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct TlsFront TlsFront;

/* From PEM files. NULL with a reason. */
TlsFront *tls_create(const char *certificate, const char *key, Error *err);
void tls_destroy(TlsFront *front); /* accepts NULL */
/* Takes over a connection, and returns the socket to use in its place, or -1. Closing that ends the connection. */
int tls_wrap(TlsFront *front, int socket);
/* Moves what waits, both ways. */
void tls_pump(TlsFront *front, uint64_t now_ms);
