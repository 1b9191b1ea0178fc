/* Ten allocation benchmarks whose slowdown is known, for both kinds of executable. */
#ifndef STUDY_WORKLOADS_H
#define STUDY_WORKLOADS_H

#ifdef __cplusplus
extern "C" {
#endif

/* An operation is STUDY_STEPS steps, and one more for each percent of slowdown. */
enum { STUDY_WORKLOADS = 10, STUDY_STEPS = 100 };

/* Its name ends in -even or -odd, which tells study.sh what was injected. */
const char *hr_study_name(unsigned workload);
void hr_study_operate(unsigned workload);

/* What differs between the builds. It is data, so that their code is the same. */
extern const unsigned hr_study_percent[2]; /* for even and odd workloads */
extern const unsigned hr_study_bloated;

#ifdef __cplusplus
}
#endif

#endif
