/* ck.hpp - what an instance needs of CK. */
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "ck_tile/core.hpp"
#include "ck_tile/host/kernel_launch.hpp"
#include "ck_tile/ops/gemm.hpp"

#include "ck_tile/ops/common/tensor_layout.hpp"
#include "ck_tile/ops/epilogue/cshuffle_epilogue.hpp"
#include "ck_tile/ops/epilogue/default_2d_epilogue.hpp"
#include "ck_tile/ops/gemm/kernel/gemm_kernel.hpp"
