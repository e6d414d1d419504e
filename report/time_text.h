/* time_text.h - a time for a person: four significant digits, in the unit that suits. */
#ifndef KS_TIME_TEXT_H
#define KS_TIME_TEXT_H

struct ks_time_text {
    char text[64];
};

struct ks_time_text ks_time_text(double us);
#endif
