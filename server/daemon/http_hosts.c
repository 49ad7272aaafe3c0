/* Entries and URLs both go through libcurl's parser, so that the check and the request cannot read a URL two ways. */
#include "server/daemon/http_hosts.h"

#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS ", \t\n"
#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._:[]"

enum { HOST_BYTES = 256, PORT_BYTES = 8 };

typedef struct Place {
    char host[HOST_BYTES], port[PORT_BYTES];
} Place;

static void copy_part(CURLU *url, CURLUPart part, unsigned flags, char *to, size_t size) {
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    snprintf(to, size, "%s", text ? text : "");
    curl_free(text);
}

/* `text` holds "://". The part after it may not have a user, an escape or a zone, which disguise a host. */
static bool read_place(const char *text, unsigned port_flags, Place *place) {
    const char *authority = strstr(text, "://") + 3;
    size_t length = strcspn(authority, "/?#");
    if (!length || length >= HOST_BYTES || strspn(authority, HOST_CHARACTERS) != length) return false;
    CURLU *url = curl_url();
    bool good = url && curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    if (good) copy_part(url, CURLUPART_HOST, 0, place->host, sizeof place->host);
    if (good) copy_part(url, CURLUPART_PORT, port_flags, place->port, sizeof place->port);
    curl_url_cleanup(url);
    return good && strcmp(place->port, "0") != 0;
}

/* Moves `*list` to the next entry, and returns its length; 0 at the end. */
static size_t find_entry(const char **list) {
    *list += strspn(*list, SEPARATORS);
    return strcspn(*list, SEPARATORS);
}

static bool read_entry(const char *entry, size_t length, Place *place) {
    char url[HOST_BYTES + 16];
    snprintf(url, sizeof url, "http://%.*s", (int)length, entry);
    return strspn(entry, HOST_CHARACTERS) == length && read_place(url, 0, place);
}

bool http_hosts_check(const char *list, Error *err) {
    for (size_t length; (length = find_entry(&list)); list += length)
        if (!read_entry(list, length, &(Place){0}))
            return fail(err, "expected HOST or HOST:PORT, without a scheme, path or wildcard, found \"%.*s\"",
                        (int)length, list);
    return true;
}

bool http_hosts_allow(const char *list, const char *url, Error *err) {
    bool secure = strncasecmp(url, "https://", 8) == 0;
    if (!secure && strncasecmp(url, "http://", 7) != 0) return fail(err, "a URL begins with http:// or https://");
    for (const char *c = url; *c; c++)
        if ((unsigned char)*c <= ' ' || (unsigned char)*c >= 0x7f || *c == '\\')
            return fail(err, "a URL has only printable ASCII, and no space or backslash; escape the rest with %%");
    Place wanted, listed;
    if (!read_place(url, CURLU_DEFAULT_PORT, &wanted))
        return fail(err, "a URL has a plain host and port, and no user or password");
    const char *usual_port = secure ? "443" : "80";
    for (size_t length; (length = find_entry(&list)); list += length)
        if (read_entry(list, length, &listed) && strcasecmp(listed.host, wanted.host) == 0 &&
            strcmp(listed.port[0] ? listed.port : usual_port, wanted.port) == 0)
            return true;
    return fail(err, "%s:%s is not among the server's --http-hosts", wanted.host, wanted.port);
}
