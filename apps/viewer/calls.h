/* What the page can ask for. Each call is a POST of a JSON object. */
#pragma once
#include "session.h"

photic_status answer_call(Session *session, const char *name, json_t *request, Reply *reply, photic_error *error);

/* Takes over `value`. */
photic_status reply_with(json_t *value, Reply *reply, photic_error *error);
