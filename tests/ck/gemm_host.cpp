/* Both launchers of the instance in a generated header, with real CK and a HIP that only prints
 * what it is asked for. */
#include <cstdio>
#include <map>

#include "kernels/ck-gemm/prelude.hpp"

static char operands[3];
static dim3 pushed_grid, pushed_block;

extern "C" {
hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t,
                           hipStream_t)
{
    static std::map<const void *, size_t> numbers;
    const auto &given = *static_cast<ck_tile::UniversalGemmKernelArgs<1, 1, 0> *>(arguments[0]);
    const auto name = [](const void *data) { return "abc"[(const char *)data - operands]; };

    printf("kernel %zu, grid %ux%u, block %u, %c/%d %c/%d %c/%d; ",
           numbers.emplace(kernel, numbers.size()).first->second, grid.x, grid.z, block.x,
           name(given.as_ptr[0]), given.stride_As[0], name(given.bs_ptr[0]), given.stride_Bs[0],
           name(given.e_ptr), given.stride_E);
    return hipSuccess;
}

hipError_t hipMemsetAsync(void *data, int value, size_t size, hipStream_t)
{
    printf("clear %zu; ", data == operands + 2 && value == 0 ? size : 0);
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *units, hipDeviceAttribute_t, int)
{
    *units = 304;
    return hipSuccess;
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int, size_t)
{
    *blocks = 2;
    return hipSuccess;
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t, hipStream_t)
{
    pushed_grid = grid;
    pushed_block = block;
    return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *, hipStream_t *)
{
    *grid = pushed_grid;
    *block = pushed_block;
    return hipSuccess;
}

/* With no device, CK assumes 64 lanes. */
hipError_t hipGetDevice(int *)
{
    return hipErrorNoDevice;
}

hipError_t hipPeekAtLastError()
{
    return hipSuccess;
}

void **__hipRegisterFatBinary(const void *)
{
    return nullptr;
}

void __hipRegisterFunction()
{
}

void __hipUnregisterFatBinary()
{
}
}

struct Plain : SelectedKernel {
    static constexpr int BlocksPerCu = 1;
};

struct Persistent : Plain {
    static constexpr bool UsePersistentKernel = true;
};

template <class Choices> static void sweep(int n, int k, int splits)
{
    printf("%d\n", ksweep::gemm<Choices, true>(operands + 2, operands, operands + 1, 256, n, k,
                                               splits, nullptr));
}

static void benchmark(int n, int k, int splits)
{
    try {
        SelectedKernel::launch({operands, operands + 1, operands + 2, splits, 256, n, k, k, n, n},
                               {});
        puts("done");
    } catch (const std::runtime_error &) {
        puts("refused");
    }
}

int main()
{
    sweep<Plain>(384, 1024, 1);
    sweep<Plain>(384, 2048, 1);
    sweep<Plain>(384, 64, 1);
    sweep<Plain>(384, 1024, 4);
    sweep<Plain>(384, 256, 4);
    sweep<Plain>(100, 1024, 4);
    sweep<Persistent>(384, 1024, 1);
    benchmark(384, 1024, 4);
    benchmark(100, 1024, 1);
}
