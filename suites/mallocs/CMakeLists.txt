hr_add_suite(mallocs SOURCES burst.c exchange.c false_sharing.c realloc.c thread_churn.c)
