/* The routes behind `tumble ctl`. What they change goes through the tick's input, as anything from outside does. */
#pragma once

#include "server/daemon/admin/routes.h"

unsigned control_list(Daemon *daemon, Call *call);
unsigned control_kick(Daemon *daemon, Call *call);
unsigned control_tree(Daemon *daemon, Call *call);
unsigned control_evaluate(Daemon *daemon, Call *call);
unsigned control_await_result(Daemon *daemon, Call *call);
unsigned control_reload(Daemon *daemon, Call *call);
unsigned control_await_reload(Daemon *daemon, Call *call);
unsigned control_save(Daemon *daemon, Call *call);
unsigned control_await_save(Daemon *daemon, Call *call);
unsigned control_drain(Daemon *daemon, Call *call);
unsigned control_read_data(Daemon *daemon, Call *call);
unsigned control_export_data(Daemon *daemon, Call *call);
unsigned control_write_data(Daemon *daemon, Call *call);
unsigned control_erase_data(Daemon *daemon, Call *call);
unsigned control_ban(Daemon *daemon, Call *call);
unsigned control_unban(Daemon *daemon, Call *call);
unsigned control_list_bans(Daemon *daemon, Call *call);
unsigned control_back_up(Daemon *daemon, Call *call);
unsigned control_top(Daemon *daemon, Call *call);
unsigned control_await_top(Daemon *daemon, Call *call);
unsigned control_trace(Daemon *daemon, Call *call);
unsigned control_await_trace(Daemon *daemon, Call *call);
/* As a WebCosts. */
Json *control_costs_for_page(void *daemon, const char *authorization);
unsigned control_await_data(Daemon *daemon, Call *call);
unsigned control_await_write(Daemon *daemon, Call *call);
unsigned control_await_erasure(Daemon *daemon, Call *call);
unsigned control_await_backup(Daemon *daemon, Call *call);
