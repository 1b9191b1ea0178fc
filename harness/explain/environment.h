/* A container's variables, as the kubelet sets them. A value may hold placeholders. */
#ifndef HR_EXPLAIN_ENVIRONMENT_H
#define HR_EXPLAIN_ENVIRONMENT_H

#include "launch.h"
#include "manifest.h"

typedef struct hr_environment {
    hr_manifest *manifest;
    hr_launch *launch; /* keeps the texts */
    GHashTable *values;
    GPtrArray *names;       /* in the order of their first definition */
    GArray *unread_sources; /* each may define any variable that starts with its prefix */
} hr_environment;

hr_environment *hr_environment_read(hr_manifest *manifest, const hr_subject *subject,
                                    hr_launch *launch, GError **error);
void hr_environment_free(hr_environment *environment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_environment, hr_environment_free)

/* NULL if the manifest leaves the variable unset. */
const char *hr_environment_get(const hr_environment *environment, const char *name);
/* Both texts must live as long as the launch. */
void hr_environment_set(hr_environment *environment, const char *name, const char *value);

/* The node's text with each $(NAME) replaced, as Kubernetes does; NULL on an error. */
const char *hr_environment_expand(const hr_environment *environment, const hr_yaml_node *node,
                                  GError **error);

#endif
