#include "net/admission/spent.h"

#include "net/admission/token.h"

enum { SWEEP_SECONDS = 10 };

static void sweep(Spent *spent, uint64_t now) {
    uint32_t kept = 0;
    array_each(const SpentToken, token, &spent->tokens) {
        if (token->expires > now) {
            spent->tokens.items[kept++] = *token;
            continue;
        }
        map_remove(&spent->ids, token->id);
        if (token->expires > spent->forgotten) spent->forgotten = token->expires;
    }
    spent->tokens.count = kept;
    spent->swept = now;
}

NetDrop spent_judge(Spent *spent, SpentToken token, uint64_t now) {
    if (now - spent->swept >= SWEEP_SECONDS) sweep(spent, now);
    if (token.expires <= now || token.expires <= spent->forgotten) return NET_DROP_TOKEN_EXPIRED;
    if (token.expires - now > TOKEN_MAX_SECONDS) return NET_DROP_TOKEN_LIFETIME;
    if (map_get(&spent->ids, token.id) != NO_INDEX) return NET_DROP_TOKEN_USED;
    return spent->tokens.count < SPENT_MAX_TOKENS ? NET_KEPT : NET_DROP_NO_ROOM;
}

void spent_add(Spent *spent, SpentToken token) {
    map_put(&spent->ids, token.id, 0);
    array_push(&spent->tokens, token);
}

void spent_free(Spent *spent) {
    map_free(&spent->ids);
    array_free(&spent->tokens);
}
