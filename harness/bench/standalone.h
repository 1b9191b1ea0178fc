/* A suite that is run by hand, as a Google Benchmark executable. */
#ifndef HR_BENCH_STANDALONE_H
#define HR_BENCH_STANDALONE_H

/* Takes Google Benchmark's flags, and AXIS=VALUE. Returns the exit status. */
int hr_standalone_main(int argument_count, char **arguments);

#endif
