/* Without Lua, what shared modules do arrives from the server like any other change. */
#include "client/predict/modules.h"

void modules_roll_back(TumbleClient *client) { (void)client; }
void modules_publish(TumbleClient *client) { (void)client; }
void modules_notice(TumbleClient *client, const TumbleEvent *event) { (void)client, (void)event; }
void modules_destroy(Modules *modules) { (void)modules; }

void modules_step(TumbleClient *client, uint64_t number, Character *character, const PlayerInput *input) {
    (void)client, (void)number, (void)character, (void)input;
}

bool modules_attribute(const TumbleClient *client, InstanceId id, const char *name, Value *value) {
    (void)client, (void)id, (void)name, (void)value;
    return false;
}

InstanceId modules_made_id(const TumbleClient *client, InstanceId local) {
    (void)client, (void)local;
    return NO_INSTANCE;
}
