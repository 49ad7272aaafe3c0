#include "apps/cli/ctl_call.h"

#include "base/array.h"
#include "net/socket_address.h"

#include <errno.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, MAX_HEAD_BYTES = 10000, CHUNK_BYTES = 1 << 16, MAX_ANSWER_BYTES = 64 << 20 };

static bool send_all(int connection, const char *text) {
    for (size_t left = strlen(text); left;) {
        ssize_t sent = send(connection, text, left, MSG_NOSIGNAL);
        if (sent < 0) return false;
        text += sent, left -= (size_t)sent;
    }
    return true;
}

static char *read_answer(int connection, Error *err) {
    Array(char) text = {0};
    ssize_t count;
    do {
        array_reserve(&text, text.count + CHUNK_BYTES + 1);
        count = recv(connection, text.items + text.count, CHUNK_BYTES, 0);
        text.count += count > 0 ? (uint32_t)count : 0;
    } while (count > 0 && text.count < MAX_ANSWER_BYTES);
    text.items[text.count] = 0;
    const char *gap = strstr(text.items, "\r\n\r\n");
    if (!gap) error_set(err, "no answer came%s%s", count < 0 ? ": " : "", count < 0 ? strerror(errno) : "");
    if (text.count && text.items[text.count - 1] == '\n') text.items[text.count - 1] = 0;
    char *body = gap ? memory_copy_text(gap + 4) : NULL;
    array_free(&text);
    return body;
}

char *ctl_call(const CtlServer *server, const char *method, const char *target, const char *body, Error *err) {
    struct sockaddr_storage to;
    socklen_t to_bytes = net_address_to_socket(server->address, &to);
    struct timeval patience = {PATIENCE_SECONDS};
    int connection = socket(to.ss_family, SOCK_STREAM, 0);
    if (connection < 0) {
        error_set(err, "cannot open a socket: %s", strerror(errno));
        return NULL;
    }
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    char head[MAX_HEAD_BYTES], host[NET_ADDRESS_TEXT_BYTES], *answer = NULL;
    snprintf(head, sizeof head,
             "%s %s HTTP/1.0\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n"
             "Content-Length: %zu\r\n\r\n",
             method, target, net_address_format(server->address, host), server->token.text, strlen(body));
    if (connect(connection, (struct sockaddr *)&to, to_bytes) == 0 && send_all(connection, head) &&
        send_all(connection, body))
        answer = read_answer(connection, err);
    else
        error_set(err, "cannot reach the server: %s", strerror(errno));
    close(connection);
    return answer;
}
