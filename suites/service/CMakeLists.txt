hr_add_suite(service SOURCES requests.c workers.c)
