/* Keeps other sites' pages out, also those that point a name of their own at this machine. */
#pragma once

#include <microhttpd.h>

/* NULL if the request may go on, or else why not. */
const char *guard_objection(struct MHD_Connection *connection, const char *method, const char *path);
void guard_add_headers(struct MHD_Response *response);
