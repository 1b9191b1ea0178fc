/* What differs between the study's builds. It is data, so that their code is the same. A
 * benchmark's name ends in -even or -odd, which tells study.sh what was injected. */
#ifndef STUDY_INJECTION_H
#define STUDY_INJECTION_H

extern const unsigned hr_study_percent[2]; /* of slowdown, for even and odd benchmarks */
extern const unsigned hr_study_bloated;

#endif
