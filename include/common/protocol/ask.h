/* Between the front end and testcell-ask, on its standard input and output. */
#pragma once

#include "common/protocol/message.h"

MESSAGE(model_turn, (REQUIRED, text, role) (REQUIRED, text, content))

MESSAGE(ask_request,
    (REQUIRED, text, provider) (REQUIRED, text, base_url) (OPTIONAL, text, key)
    (REQUIRED, text, model) (REQUIRED, text, system) (REQUIRED, list(model_turn), messages)
    (REQUIRED, number, max_tokens) (REQUIRED, amount, max_requests) (REQUIRED, amount, timeout_ms)
    (OPTIONAL, flag, preview)) /* send nothing, and say what would be sent */

MESSAGE(ask_preview, (REQUIRED, text, url) (REQUIRED, json, body))

MESSAGE(ask_reply,
    (OPTIONAL, text, error) (OPTIONAL, one(ask_preview), preview)
    (OPTIONAL, text, text) (OPTIONAL, flag, cut_off)
    (REQUIRED, amount, requests) (REQUIRED, amount, input_tokens) (REQUIRED, amount, output_tokens))

MESSAGE(comment_request,
    (REQUIRED, text, forge) (REQUIRED, text, api_url) (REQUIRED, text, token)
    (REQUIRED, text, project) (REQUIRED, amount, number)
    (REQUIRED, text, marker)      /* starts both bodies, and tells our comment from others */
    (REQUIRED, text, body)
    (REQUIRED, text, short_body)) /* for a server that finds the other too large */

MESSAGE(comment_reply, (OPTIONAL, text, error) (OPTIONAL, flag, updated))
