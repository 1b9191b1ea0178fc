/* See workloads.h. */
#define TEXT_OF(token) #token
#define TEXT(token) TEXT_OF(token)

/* This file is linked first, so the padding moves all the code behind it. */
__asm__(".pushsection .text\n.skip " TEXT(PADDING) "\n.popsection");

const unsigned hr_study_percent[2] = {EVEN_PERCENT, ODD_PERCENT};
const unsigned hr_study_bloated = BLOATED;
