/* This file is linked first, so it moves all the code and data behind it. */
#include "injection.h"

#include <stdio.h>

#define TEXT_OF(token) #token
#define TEXT(token) TEXT_OF(token)

#if PADDING
__asm__(".pushsection .text\n.skip " TEXT(PADDING) ", 0x90\n.popsection");

int hr_study_never_called(unsigned index);

int hr_study_never_called(unsigned index) {
    static const int table[PADDING] = {PADDING};
    return printf("behind " TEXT(PADDING) " bytes: %d\n", table[index % PADDING]);
}
#endif

const unsigned hr_study_percent[2] = {EVEN_PERCENT, ODD_PERCENT};
const unsigned hr_study_bloated = BLOATED;
