/* NVRTC or hiprtc as a program, for kernels that are to be compiled again:
 *
 *     rtc UNIT FLAGS... -o OUTPUT
 *
 * Built with KSWEEP_CUDA and TOOLKIT, the folder of CUDA's headers; or with KSWEEP_HIP. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef KSWEEP_CUDA
#define RTC(name) nvrtc##name
#define nvrtcGetCodeSize nvrtcGetCUBINSize
#define nvrtcGetCode nvrtcGetCUBIN
#else
#define RTC(name) hiprtc##name
#endif

int RTC(CreateProgram)(void **program, const char *text, const char *name, int count,
                       const char *const *headers, const char *const *names);
int RTC(CompileProgram)(void *program, int count, char *const *flags);
int RTC(GetProgramLogSize)(void *program, size_t *size);
int RTC(GetProgramLog)(void *program, char *log);
int RTC(GetCodeSize)(void *program, size_t *size);
int RTC(GetCode)(void *program, char *code);

static void insist(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "rtc: cannot %s\n", what);
    exit(1);
}

int main(int argc, char **argv)
{
    insist(argc >= 4 && !strcmp(argv[argc - 2], "-o"), "make sense of the arguments");
    FILE *unit = fopen(argv[1], "r");
    const char *path = argv[argc - 1];
    char *text = NULL;
    void *program;
    size_t size = 0;
    int count = argc - 4;

    insist(unit && getdelim(&text, &size, '\0', unit) > 0, "read the unit");
#ifdef KSWEEP_CUDA
    argv[2 + count++] = "-I" TOOLKIT;
    argv[2 + count++] = "-I" TOOLKIT "/cccl";
#endif
    insist(!RTC(CreateProgram)(&program, text, "ksweep-unit.cu", 0, NULL, NULL), "start");
    if (RTC(CompileProgram)(program, count, argv + 2)) {
        if (!RTC(GetProgramLogSize)(program, &size) && (text = calloc(size + 1, 1)) &&
            !RTC(GetProgramLog)(program, text))
            fputs(text, stderr);
        insist(0, "compile the unit");
    }
    insist(!RTC(GetCodeSize)(program, &size) && (text = malloc(size)) &&
               !RTC(GetCode)(program, text),
           "get the code");
    FILE *output = fopen(path, "wb");

    insist(output && fwrite(text, 1, size, output) == size && !fclose(output), "write the code");
    return 0;
}
