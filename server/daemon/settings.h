/* The daemon's settings. A flag overrides a TUMBLE_* variable, which overrides the config file. */
#pragma once

#include "base/array.h"
#include "base/log.h"
#include "net/address.h"
#include "net/admission/token.h"

typedef struct Settings {
    const char *world, *listen, *admin, *log_level, *log_format;
    const char *admin_token_file, *http_hosts;
    const char *save, *record;
    const char *data;     /* a file or a URL, which may hold a password */
    double data_lease;    /* seconds */
    int64_t record_limit; /* MiB */
    double save_interval; /* seconds */
    int64_t save_keep;
    double idle_shutdown;    /* seconds; negative if it was not set */
    double pause_when_empty; /* seconds; 0 for never */
    bool open, reload;
    int64_t threads, seed, snapshot_rate;
    int64_t max_players, max_spectators, max_per_address;
    int64_t budget, burst, max_backlog, max_message_rate;
    int64_t script_budget, script_memory, max_remote_rate;
    double timeout, handshake_timeout, drain; /* seconds */
    const char *token_key, *server_id;
    int64_t max_message_bytes;
    double resume_grace;
    const char *web, *web_root, *web_cert, *web_key, *web_origins, *web_proxies, *web_public_address;
    double web_grace;
    bool guests, no_webrtc;

    /* Worked out from the above. */
    bool data_is_default;
    TokenKey key;
    NetAddress game_address, admin_address, web_address;
    const char *config; /* its name, or NULL */
    Log log;
    Array(char *) texts; /* what the config file's settings point at */
} Settings;

Settings settings_defaults(void);
/* Takes the words after the program's name. False if the program should now exit with `status`, having said why.
 * Either way the caller frees the settings. */
bool settings_read(Settings *settings, int count, char **words, int *status);
/* Says why the daemon cannot start, in the log's format. */
void settings_report_refusal(const Settings *settings, const Error *err);
void settings_free(Settings *settings);
