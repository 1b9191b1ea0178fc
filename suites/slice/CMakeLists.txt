hr_add_suite(slice VARIANTS scan.c)
