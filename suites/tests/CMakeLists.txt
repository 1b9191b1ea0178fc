# Tests of the bench library and of the shipped suites.
