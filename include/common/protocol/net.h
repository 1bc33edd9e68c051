/* From the front end to testcell-net, on its standard input. */
#pragma once

#include "common/protocol/message.h"

MESSAGE(proxy_settings,
    (REQUIRED, texts, configured) (REQUIRED, texts, defaults) /* see net/rules.h */
    (OPTIONAL, text, http_proxy) (OPTIONAL, text, https_proxy) (OPTIONAL, text, no_proxy))

/* A socket, or a host and port. */
MESSAGE(database_address, (OPTIONAL, text, socket) (OPTIONAL, text, host) (OPTIONAL, number, port))

MESSAGE(net_settings,
    (OPTIONAL, one(proxy_settings), proxy)      /* serve the install proxy */
    (OPTIONAL, one(database_address), database) /* forward each connection there */
    (OPTIONAL, text, pasta_pid_file)            /* also attach pasta */
    (OPTIONAL, flag, probe))                    /* only see whether the database answers */
