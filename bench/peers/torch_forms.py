"""What each built-in family computes, as a user of PyTorch would write it, in bf16.

Tensor cores draw power, and so lose speed, by the data. Their inputs are drawn as the family's are.
"""

import inspect
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from harness import Json
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch_timer import Inputs, Turn, time_us

Form = tuple[Callable[..., Any], Inputs]


def tensors(*sizes: tuple[int, ...], limit: float = 1) -> Inputs:
    empty = (torch.empty(size, device="cuda", dtype=torch.bfloat16) for size in sizes)
    return [tensor.uniform_(-limit, limit) for tensor in empty]


def gemm(m: int, n: int, k: int, layout: str) -> Form:
    a_is_k_major, b_is_k_major = layout[0] == "r", layout[1] == "c"
    return (
        lambda a, b: F.linear(a if a_is_k_major else a.t(), b if b_is_k_major else b.t()),
        tensors((m, k) if a_is_k_major else (k, m), (n, k) if b_is_k_major else (k, n)),
    )


def layernorm(batch: int, dim: int) -> Form:
    return lambda x, w, b: F.layer_norm(x, (dim,), w, b), tensors((batch, dim), (dim,), (dim,))


def rmsnorm(m: int, n: int) -> Form:
    return lambda x, w: F.rms_norm(x, (n,), w, 1e-6), tensors((m, n), (n,))


def softmax(rows: int, cols: int) -> Form:
    return lambda x: torch.softmax(x, -1), tensors((rows, cols))


def cross_entropy(batch: int, vocab: int) -> Form:
    labels = torch.randint(vocab, (batch,), device="cuda")
    return lambda x, y: F.cross_entropy(x, y, reduction="none"), [*tensors((batch, vocab)), labels]


def reduce(m: int, n: int) -> Form:
    return lambda x: x.sum(-1), tensors((m, n))


def rotary_embedding(batch: int, heads: int, seq_len: int, head_dim: int) -> Form:
    def rotate(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
        low, high, *odd = x.split(head_dim // 2, -1)
        return torch.cat([low * cos - high * sin, high * cos + low * sin, *odd], -1)

    table = (seq_len, head_dim // 2)
    return rotate, tensors((batch, heads, seq_len, head_dim), table, table)


def fused_mlp(batch: int, dim: int, hidden: int) -> Form:
    return (
        lambda x, gate, up, down: F.linear(F.silu(F.linear(x, gate)) * F.linear(x, up), down),
        tensors((batch, dim))
        + tensors((hidden, dim), (hidden, dim), limit=3 / dim**0.5)
        + tensors((dim, hidden), limit=(3 / hidden) ** 0.5),
    )


def attention(
    batch: int, heads: int, kv_heads: int, seq_len: int, kv_len: int, head_dim: int, causal: bool
) -> Form:
    queries = tensors((batch, heads, seq_len, head_dim), limit=2 if seq_len == 1 else 4)
    keys, values = tensors(*[(batch, kv_heads, kv_len, head_dim)] * 2)
    return (
        lambda q, k, v: F.scaled_dot_product_attention(
            q, k, v, is_causal=causal, enable_gqa=heads != kv_heads
        ),
        [*queries, keys.normal_(), values],
    )


def copy(bytes: int) -> Form:
    return torch.clone, tensors((bytes // 4,))


FORMS: list[Callable[..., Form]] = [
    gemm,
    layernorm,
    rmsnorm,
    softmax,
    cross_entropy,
    reduce,
    rotary_embedding,
    fused_mlp,
    attention,
    copy,
]
ATTENTION_BACK_ENDS = {"flash": SDPBackend.FLASH_ATTENTION, "cuDNN": SDPBackend.CUDNN_ATTENTION}


def peer_us(family: str, sizes: Json, peer: str) -> float:
    """`peer` is "eager", "torch.compile", or a back end of attention."""
    turn = Turn()

    def compile_then_take_turn(graph: Any, examples: Inputs) -> Any:
        compiled = torch._dynamo.lookup_backend("inductor")(graph, examples)
        turn.take()  # before its first call, in which it tunes itself
        return compiled

    form = next(form for form in FORMS if form.__name__ == family)
    turn.take()
    function, inputs = form(*(sizes[name] for name in inspect.signature(form).parameters))
    if peer == "torch.compile":
        turn.give()
        torch._dynamo.reset()
        function = torch.compile(
            function, backend=compile_then_take_turn, dynamic=False, fullgraph=True
        )
    try:
        with sdpa_kernel(ATTENTION_BACK_ENDS.get(peer, SDPBackend.MATH)):
            return time_us(function, inputs)
    finally:
        turn.give()
        torch.cuda.empty_cache()
