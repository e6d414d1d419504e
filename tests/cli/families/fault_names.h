/* What each value of the parameter `fault` does. The first three are honest, in order of speed. */
#define FAST 0
#define SLOWER 1
#define SLOWEST 2
#define WRITES_NOTHING 3
#define MISSES_LAST 4
#define GIVES_NAN 5
#define OVERRUNS 6
#define CHANGES_INPUT 7
#define CRASHES 8
#define EXITS 9
#define HANGS 10
#define DOES_NOT_COMPILE 11
#define UNDERRUNS 12
#define ONE_ELEMENT_OFF 13
#define RIGHT_ONLY_ONCE 14
