/* The replies of protocol.h. Each is written to $HEAPRIG_REPLY. */
#ifndef HR_BENCH_REPLY_H
#define HR_BENCH_REPLY_H

#include "outcome.h"

#include <json.h>

void hr_reply_description(void);
void hr_reply_calibration(uint64_t operations);
void hr_reply_sample(const hr_outcome *outcome);
void hr_reply_abandoned(const hr_outcome *outcome);

/* Writes and releases `reply`. */
void hr_reply_send(json_object *reply);

/* Leaves out a NULL text or an unmeasured number. */
void hr_reply_put_text(json_object *object, const char *key, const char *text);
void hr_reply_put_number(json_object *object, const char *key, uint64_t number);

/* Adds `child` to `parent`, under `key` or, if that is NULL, as an element. Returns `child`. */
json_object *hr_reply_put(json_object *parent, const char *key, json_object *child);

#endif
