/* guarded_buffer.h - an emulated kernel's operand, which shows accesses outside it. */
#ifndef KS_TEST_GUARDED_BUFFER_H
#define KS_TEST_GUARDED_BUFFER_H
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr int nan_byte = 0xff; /* In every floating-point type. */

inline bool is_all_nan_bytes(const char *from, const char *to)
{
    while (from < to && *from == (char)nan_byte)
        from++;
    return from == to;
}

/* Starts as NaNs, with more before it, and a page that faults `slack` elements after it. */
template <class T> class Buffer
{
  public:
    explicit Buffer(size_t count, size_t slack = 0) : count(count)
    {
        const size_t page = sysconf(_SC_PAGESIZE);
        const size_t usable = ((count + slack) * sizeof(T) / page + 2) * page;

        size = usable + page;
        base = (char *)mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (base == MAP_FAILED || mprotect(base + usable, page, PROT_NONE) < 0) {
            perror("guarded buffer");
            exit(1);
        }
        end = base + usable;
        memset(base, nan_byte, usable);
        data = (T *)end - slack - count;
    }

    Buffer(const Buffer &) = delete;

    ~Buffer()
    {
        munmap(base, size);
    }

    bool guards_are_intact() const
    {
        return is_all_nan_bytes(base, (char *)data) &&
               is_all_nan_bytes((char *)(data + count), end);
    }

    T *data;
    const size_t count;

  private:
    char *base, *end;
    size_t size;
};

#endif
