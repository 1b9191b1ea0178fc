hr_add_suite(access SOURCES alignment.c checks.c footprint.c sharing.c)
