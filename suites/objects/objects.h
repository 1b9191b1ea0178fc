/* Objects as the workloads see them, so that each is written once. The build compiles a workload
 * against our runtime, against malloc and against Boehm's collector, and each supplies:
 *
 *     object, NO_OBJECT, is_object(o)    a reference; good until the next allocation or poll
 *     object_type define_type(spec)      from "int,long,ref": at most MOST_FIELDS of those kinds
 *     new_object(thread, &type)          set every field that will be read: malloc does not zero
 *     new_object_keeping(.., kept, n)    the same, and the n references in `kept` stay good
 *     new_refs(thread, length)           an array of null references
 *     new_bytes(thread, length)          an array of bytes, and bytes_of(array) for the first
 *     free_object(o)                     does nothing unless MUST_FREE
 *     get_ref, set_ref, get_int, set_int a field, by its offset: type.offsets[number]
 *     initialize_ref                     set_ref, straight after new_object
 *     get_element, set_element           of an array of references
 *     elements open_elements(&root),     the same, for a loop that works on one array
 *     load_element, store_element
 *     root, push_root, pop_root,         a reference that survives allocations and polls;
 *     get_root, set_root                 keep it on the stack or in new_state()'s memory
 *     poll_for_stop(thread)
 *     OBJECTS_HOST                       for HR_BENCHMARK
 *
 * Running out of memory ends the sample. */
#ifndef SUITES_OBJECTS_H
#define SUITES_OBJECTS_H

#include <heaprig/bench_runtime.h>

enum { MOST_FIELDS = 8 };

#if defined(OBJECTS_BY_MALLOC) || defined(OBJECTS_BY_BOEHM)
#include "objects_in_c.h"
#else
#include "objects_on_runtime.h"
#endif

#endif
