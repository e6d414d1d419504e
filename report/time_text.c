#include "report/time_text.h"

#include <glib.h>
#include <math.h>

struct ks_time_text ks_time_text(double us)
{
    static const char *const units[] = {"us", "ms", "s"};
    int unit = (us >= 1e3) + (us >= 1e6);
    double scaled = us / pow(1e3, unit);
    int decimals = scaled > 0 ? 3 - (int)floor(log10(scaled)) : 0;
    struct ks_time_text time;

    g_snprintf(time.text, sizeof time.text, "%.*f %s", CLAMP(decimals, 0, 12), scaled, units[unit]);
    return time;
}
