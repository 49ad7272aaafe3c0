/* Without Lua, a LocalScript is an instance like any other. */
#include "client/local/local_scripts.h"

void local_scripts_notice(TumbleClient *client, const TumbleEvent *event) { (void)client, (void)event; }
void local_scripts_advance(TumbleClient *client, double now) { (void)client, (void)now; }
void local_scripts_destroy(LocalScripts *local) { (void)local; }

bool local_scripts_take_answer(TumbleClient *client, const TumbleEvent *event) {
    (void)client, (void)event;
    return false;
}

int32_t tumble_scripted_camera(const TumbleClient *client, TumbleCamera *camera) {
    (void)client, (void)camera;
    return 0;
}
