/* The real daemon in a child process, on loopback, with real clients. */
#pragma once

#include "client/client.h"
#include "tests/expect.h"

#include <sys/types.h>

typedef struct Served {
    pid_t process;
    char folder[64], address[64];
} Served;

/* The world has a RemoteEvent "Talk", a Script from "main.lua" and, in storage, a ModuleScript "Rules" from "rules.lua"
 * and a Folder "Secret". `flags` ends with NULL. */
Served serve(const char *main_source, const char *const *flags);
void served_save(const Served *served, const char *file, const char *text);
/* Waits for it. */
void served_expect_log(const Served *served, const char *words);
/* Waits for it to exit with 0, after a SIGTERM if `signal` is set. */
void served_end(Served *served, bool signal);

TumbleClient *served_connect(const Served *served, const char *name, int32_t role);
/* Polls until an event of that kind, or for TUMBLE_EVENT_STATE until that state. */
TumbleEvent await_event(TumbleClient *client, int32_t kind);
void await_state(TumbleClient *client, int32_t state);
