/* What `heaprig explain` explains: one container, on one node, under one JDK. */
#ifndef HR_EXPLAIN_SUBJECT_H
#define HR_EXPLAIN_SUBJECT_H

#include "yaml/document.h"

#include <heaprig/ergonomics.h>

/* It owns nothing: its text and nodes are the manifest's. */
typedef struct hr_subject {
    const char *name;
    hr_cpu_policy policy;
    hr_container container;         /* the host's CPUs and memory are 0 while unknown */
    uint64_t cpu_request_millicpus; /* these three are 0 unless stated as Kubernetes does */
    uint64_t cpu_limit_millicpus;
    uint64_t memory_request_bytes;
    const char *active_processors; /* the JVM option for --active-processors, or NULL */
    const char *too_little_memory; /* NULL, or why no container starts under its memory limit */
    const hr_yaml_node *node;      /* NULL without a manifest */
    const char *namespace;         /* "" if the manifest names none */
    bool is_init_container;
} hr_subject;

#endif
