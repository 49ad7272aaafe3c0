/* The hosts that scripts may reach, as --http-hosts lists them: "api.example.com, 10.0.0.5:8080". */
#pragma once

#include "base/error.h"

bool http_hosts_check(const char *list, Error *err);
/* False, with a reason for the script, unless libcurl would send a request for `url` to a listed host and port. */
bool http_hosts_allow(const char *list, const char *url, Error *err);
