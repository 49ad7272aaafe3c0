/* The client library's values as JSON. */
#pragma once

#include "client/tumble_client.h"

#include <stdio.h>

void write_floats(FILE *json, const float *floats, uint32_t count);
/* Appends items of four bytes to `blob`, and writes where they are. */
void write_words(FILE *json, FILE *blob, const void *words, uint32_t count);
/* A colour is {"color": 0xRRGGBB}, and a reference {"key": ...}. `blob` is needed only for a list of numbers. */
void write_value(FILE *json, FILE *blob, const TumbleValue *value);
/* The values of the remote event just polled, as a list. A map is {"pairs": [key, value, ...]}. */
void write_message(FILE *json, const TumbleClient *client);
