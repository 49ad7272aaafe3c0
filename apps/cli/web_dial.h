/* Joins a server's web address as a browser would, for bots. */
#pragma once

#include "client/tumble_client.h"
#include "net/address.h"
#include "net/simulated/link.h"

typedef enum DialKind { DIAL_ENET, DIAL_WEBSOCKET, DIAL_WEBRTC } DialKind;

/* It is as tumble_connect's, and never blocks. */
TumbleClient *web_dial(DialKind kind, NetAddress server, const TumbleOptions *options, LinkFaults faults);
