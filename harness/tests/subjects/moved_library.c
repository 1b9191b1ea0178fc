/* See moved.cc. */
int in_library(int value);

__attribute__((noinline)) static int scaled(int value) {
    return value * (CHANGED ? 79 : 77);
}

int in_library(int value) {
    return value ? scaled(value) : 0;
}
