#include "apps/cli/credentials.h"

#include "net/address.h"

#include <string.h>
#include <time.h>

enum { LIFETIME_SECONDS = 60, USER_ID_BITS = 48 };

bool credentials_load(Credentials *credentials, const char *address, Error *err) {
    if (credentials->token && credentials->key_path) return fail(err, "give --token or --token-key, not both");
    if (!credentials->key_path) return !credentials->server_id || fail(err, "--server-id needs --token-key");
    if (!token_key_read(credentials->key_path, &credentials->key, err)) return fail_in(err, "--token-key: ");
    secure_random(&credentials->first_user_id, sizeof credentials->first_user_id);
    credentials->first_user_id >>= 64 - USER_ID_BITS;
    if (credentials->server_id) {
        snprintf(credentials->server, sizeof credentials->server, "%s", credentials->server_id);
        return server_id_check(credentials->server_id, err) || fail_in(err, "--server-id: ");
    }
    NetAddress found;
    if (!net_address_parse(address, &found, err)) return false;
    net_address_format(found, credentials->server);
    return true;
}

const char *credentials_token(Credentials *credentials, uint32_t user, const char *name, bool spectator) {
    if (!credentials->key_path) return credentials->token;
    Claims claims = {(uint64_t)time(NULL) + LIFETIME_SECONDS, credentials->first_user_id + user, spectator};
    snprintf(claims.name, sizeof claims.name, "%s", name);
    memcpy(claims.server, credentials->server, sizeof claims.server);
    Token token = token_make(&credentials->key, &claims);
    return token_format(&token, credentials->made);
}
