/* Without Lua, what shared modules do arrives from the server like any other change. */
#include "client/logic.h"

void logic_roll_back(TumbleClient *client) { (void)client; }
void logic_publish(TumbleClient *client) { (void)client; }
void logic_notice(TumbleClient *client, const TumbleEvent *event) { (void)client, (void)event; }
void logic_destroy(Logic *logic) { (void)logic; }

void logic_step(TumbleClient *client, uint64_t number, Character *character, const PlayerInput *input) {
    (void)client, (void)number, (void)character, (void)input;
}

bool logic_attribute(const TumbleClient *client, InstanceId id, const char *name, Value *value) {
    (void)client, (void)id, (void)name, (void)value;
    return false;
}

InstanceId logic_made_id(const TumbleClient *client, InstanceId local) {
    (void)client, (void)local;
    return NO_INSTANCE;
}
