/* One page's connection to the server: a client, the link that the page may impair, and what the page was told. */
#pragma once

#include "client/tumble_client.h"
#include "net/address.h"

#include <cjson/cJSON.h>
#include <stdio.h>

typedef struct Visit Visit;

/* NULL with a reason. */
Visit *visit_create(NetAddress server, const TumbleOptions *options, double now, Error *err);
/* Accepts NULL. */
void visit_destroy(Visit *visit);
/* Every few milliseconds. False once the page has been silent for too long. */
bool visit_pump(Visit *visit, double now);
/* Takes the page's input, and answers with the length of some JSON, that JSON, and the blob that it points into. */
void visit_frame(Visit *visit, const cJSON *request, double now, FILE *answer);
