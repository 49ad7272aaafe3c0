/* A UDP socket of either family that reads and writes in batches, and answers from the address that it was asked at. */
#pragma once

#include "net/transport.h"

enum { DATAGRAM_BATCH = 32, DATAGRAM_ROOM_BYTES = 1500 };

/* On a machine with several addresses, ICE takes an answer only from the one that it asked. */
typedef struct DatagramPath {
    NetAddress remote;
    uint8_t local[16]; /* all zero leaves it to the system */
} DatagramPath;

typedef struct PathDatagram {
    DatagramPath path;
    size_t count;
    uint8_t bytes[DATAGRAM_ROOM_BYTES];
} PathDatagram;

typedef struct Datagrams {
    int socket;
    bool is_ipv4;
    uint32_t out_count;
    PathDatagram in[DATAGRAM_BATCH], out[DATAGRAM_BATCH];
} Datagrams;

/* "::" takes IPv4 too. The port of `*address` is filled in if it was 0. */
bool datagrams_open(Datagrams *datagrams, NetAddress *address, Error *err);
void datagrams_close(Datagrams *datagrams);
/* Fills `in`, and returns how many. One that was too long has a count of 0. */
uint32_t datagrams_receive(Datagrams *datagrams);
void datagrams_send(Datagrams *datagrams, DatagramPath path, const void *bytes, size_t count);
void datagrams_flush(Datagrams *datagrams);
