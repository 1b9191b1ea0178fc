/* A file of Kubernetes objects. */
#ifndef HR_EXPLAIN_MANIFEST_H
#define HR_EXPLAIN_MANIFEST_H

#include "subject.h"

typedef struct hr_manifest hr_manifest;

/* Appends an hr_subject for each container; "-" is standard input. */
hr_manifest *hr_manifest_read(const char *path, GArray *subjects, GError **error);
void hr_manifest_free(hr_manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_manifest, hr_manifest_free)

/* The object that a pod in `namespace` would get by that name; NULL if it is not in the file. */
const hr_yaml_node *hr_manifest_find(const hr_manifest *manifest, const char *kind,
                                     const char *namespace, const char *name);

/* Many containers may share one large value, so each use is charged to the file's budget. */
bool hr_manifest_spend(hr_manifest *manifest, uint64_t bytes, const hr_yaml_node *place,
                       GError **error);

#endif
