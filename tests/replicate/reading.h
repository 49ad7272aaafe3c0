/* For a client that was sent nonsense, which no reading may crash. */
#pragma once

#include "client/tumble_client.h"

/* Reads all that a game could. Returns how many instances there are. */
static inline uint32_t read_everything(const TumbleClient *client) {
    uint32_t count = 0;
    for (TumbleId id = tumble_next(client, 0); id; id = tumble_next(client, id), count++) {
        char path[20];
        TumblePose pose;
        TumbleValue value;
        tumble_path(client, id, path, sizeof path);
        tumble_find(client, tumble_workspace(client), path);
        tumble_is_a(client, id, "Part");
        tumble_is_a(client, id, "Nothing");
        tumble_pose_at(client, id, tumble_render_time(client), &pose);
        tumble_latest_pose(client, id, &pose);
        for (uint32_t i = 0; tumble_property_name(client, id, i); i++)
            tumble_property(client, id, tumble_property_name(client, id, i), &value);
        for (uint32_t i = 0; tumble_attribute_name(client, id, i); i++)
            tumble_attribute(client, id, tumble_attribute_name(client, id, i), &value);
    }
    return count;
}
