/* For a build without the web. */
#include "server/web/web.h"

Transport *web_listen(WebDef *def, Error *err) {
    (void)def;
    error_set(err, "this build has no web; install libwslay-dev, libusrsctp-dev and libgnutls28-dev, and build again");
    return NULL;
}
