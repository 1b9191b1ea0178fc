/* The colours and markers that a descriptor can ask for. */
#ifndef HR_DESCRIPTORS_LOOK_H
#define HR_DESCRIPTORS_LOOK_H

/* gnuplot's point types. */
typedef enum {
    HR_NO_MARKER = -1,
    HR_PLUS = 1,
    HR_CROSS,
    HR_STAR,
    HR_OPEN_SQUARE,
    HR_SQUARE,
    HR_OPEN_CIRCLE,
    HR_CIRCLE,
    HR_OPEN_TRIANGLE,
    HR_TRIANGLE,
    HR_OPEN_WEDGE,
    HR_WEDGE,
    HR_OPEN_DIAMOND,
    HR_DIAMOND,
    HR_OPEN_PENTAGON,
    HR_PENTAGON
} hr_marker;

/* The palettes of Okabe and Ito and of Paul Tol, which were made for colour-blind readers. */
enum {
    HR_BLUE = 0x0072b2,
    HR_VERMILION = 0xd55e00,
    HR_GREEN = 0x009e73,
    HR_PINK = 0xcc79a7,
    HR_ORANGE = 0xe69f00,
    HR_SKY = 0x56b4e9,
    HR_BLACK = 0x222222,
    HR_GREY = 0x8c8c8c,
    HR_INDIGO = 0x332288,
    HR_TEAL = 0x44aa99,
    HR_FOREST = 0x117733,
    HR_OLIVE = 0x999933,
    HR_ROSE = 0xcc6677,
    HR_WINE = 0x882255,
    HR_PURPLE = 0xaa4499
};

#endif
