add_library(hr_meters STATIC histogram.c pauses.c)
target_include_directories(hr_meters PUBLIC ${PROJECT_SOURCE_DIR})
hr_product(hr_meters)
