/* The web address: it serves the page, and is a transport for those who join by WebSocket or WebRTC. */
#pragma once

#include "base/json/tree.h"
#include "net/web/hub.h"
#include "world/world.h"

/* Answers an operator's page. It gets the header Authorization or NULL, and gives NULL unless that has the key. */
typedef struct WebCosts {
    Json *(*describe)(void *context, const char *authorization); /* may be NULL */
    void *context;
} WebCosts;

/* Texts are borrowed, and each may be NULL. */
typedef struct WebDef {
    NetAddress address; /* TCP, and UDP with the same port */
    HubDef hub;
    bool rtc;
    bool is_private;  /* it lets anyone in only because it is on loopback, so it must answer to no other name */
    const char *root; /* the folder that the game has made public */
    const char *const *private_files; /* none may lie in it; ends with NULL */
    const char *certificate, *key;    /* PEM files */
    const char *origins, *proxies;    /* lists with commas */
    const char *public_address;       /* at which the UDP port is reached, as HOST or HOST:PORT */
    const World *world;               /* whose art is served */
    WebCosts costs;
} WebDef;

/* It fills in the port, if that is 0. NULL with a reason. */
Transport *web_listen(WebDef *def, Error *err);
