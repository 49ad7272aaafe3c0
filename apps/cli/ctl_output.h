/* How tumble ctl prints a server's answers. */
#pragma once

#include "base/json/tree.h"

#include <stdio.h>

void put_line(FILE *to, const char *text);
/* Empty unless it is a string. */
const char *text_of(const Json *item);

void print_players(const Json *answer);
void print_kicked(const Json *answer);
void print_tree(const Json *answer);
void print_result(const Json *answer);
void print_top(const Json *answer);
void print_reloaded(const Json *answer);
void print_saved(const Json *answer);
void print_draining(const Json *answer);
void print_data(const Json *answer);
void print_done(const Json *answer);
void print_bans(const Json *answer);
