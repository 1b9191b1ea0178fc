/* Objects as the workloads see them, so that each is written once. The build compiles a workload
 * against our runtime and against each strategy's header (strategies/strategy.h). It gets:
 *
 *     object, NO_OBJECT, is_object(o)    a reference; good until the next allocation or poll
 *     object_type define_type(spec)      from "int,long,ref": at most MOST_FIELDS of those kinds
 *     new_object(thread, &type)          zeroed, unless MUST_FREE
 *     new_object_keeping(.., kept, n)    the same, and the n references in `kept` stay good
 *     new_refs(thread, length)           an array of null references
 *     new_bytes(thread, length)          an array of bytes, and bytes_of(array) for the first
 *     free_object(o, &type),             do nothing unless MUST_FREE, or for NO_OBJECT;
 *     free_array(o, bytes)               `bytes` is right only if FREE_NEEDS_SIZE
 *     get_ref, set_ref, get_int, set_int a field, by its offset: type.offsets[number]
 *     initialize_ref                     set_ref, straight after new_object
 *     get_element, set_element           of an array of references
 *     elements open_elements(&root),     the same, for a loop that works on one array
 *     load_element, store_element
 *     root, push_root, pop_root,         a reference that survives allocations and polls;
 *     get_root, set_root                 keep it on the stack or in new_state()'s memory
 *     poll_for_stop(thread)
 *
 * Running out of memory ends the sample. */
#ifndef SUITES_OBJECTS_H
#define SUITES_OBJECTS_H

#include <heaprig/bench_runtime.h>

enum { MOST_FIELDS = 8 };

#ifndef HR_STRATEGY_HEADER
#include "objects_on_runtime.h"
#define OBJECTS_HOST HR_ON_RUNTIME
#define require_sharing(bench) (void)(bench)
#define require_tracing(bench) (void)(bench)
#else
#include "strategies/strategy.h"
#define OBJECTS_HOST .host = (&strategy_host)
#ifdef HR_STRATEGY_OBJECTS
#include HR_STRATEGY_OBJECTS
#else
#include "objects_in_blocks.h"
#endif
#endif

#endif
