#ifndef HR_REVISION_PLACES_H
#define HR_REVISION_PLACES_H

#include "store/store.h"

/* Gives the store's runs the subjects and places of their commits, where they lack them and the
 * repository around `folder`, or around the working directory, has the commit. A history then
 * follows git's order wherever it is read. */
bool hr_place_runs(hr_store *store, const char *folder, GError **error);

#endif
