/* Copies the database, as of one moment, into a new SQLite file that --data can name. It has a thread and a connection
 * of its own, so saves go on meanwhile. */
#pragma once

#include "base/error.h"

typedef struct Backup Backup;

/* `location` is borrowed. NULL with a reason. */
Backup *backup_begin(const char *location, const char *path, Error *err);
bool backup_has_ended(const Backup *backup);
/* Stops it if it has not ended, and frees it. False, with a reason, unless the file is whole. */
bool backup_finish(Backup *backup, Error *err);
