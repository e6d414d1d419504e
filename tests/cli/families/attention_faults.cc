/* attention_faults.cc - attention that rounds its weights as matrix cores do, with one fault. */
#include "../../../kernels/attention/problem.h"

namespace ks
{

enum { none, mask_is_one_short, scale_is_off, last_query_drops_a_block, sums_are_not_rescaled };

constexpr int most_columns = 64;

static float exponent_of(const Problem &p, i64 row, i64 key_row)
{
    float score = 0;

    for (int i = 0; i < p.head_dim; i++)
        score += widen(p.q[row * p.head_dim + i]) * widen(p.k[key_row * p.head_dim + i]);
    return score * p.scale * log2_e * (fault == scale_is_off ? 1.03f : 1);
}

static void attend(const Problem &p, int head, int token)
{
    const i64 row = p.query_rows().at(0, head, token),
              keys = p.key_rows().at(0, head / p.group(), 0);
    const int end = p.keys_seen_by(token) - (fault == mask_is_one_short);
    float sums[most_columns] = {}, peak = lowest_peak, total = 0;

    for (int first = 0; first < end; first += block_n) {
        const int count = (int)lesser(block_n, end - first);
        float exponents[block_n], top = peak;

        if (fault == last_query_drops_a_block && token == p.seq_len - 1 && first == block_n)
            continue;
        for (int i = 0; i < count; i++)
            top = larger(top, exponents[i] = exponent_of(p, row, keys + first + i));
        total *= power_of_two(peak - top);
        for (float &sum : sums)
            sum *= fault == sums_are_not_rescaled ? 1 : power_of_two(peak - top);
        peak = top;
        for (int i = 0; i < count; i++) {
            const float weight = power_of_two(exponents[i] - peak);

            total += weight;
            for (int j = 0; j < p.v_dim; j++)
                sums[j] += widen(to_element(weight)) * widen(p.v[(keys + first + i) * p.v_dim + j]);
        }
    }
    for (int j = 0; j < p.v_dim; j++)
        p.o[row * p.v_dim + j] = to_element(sums[j] * normaliser(total));
}

} // namespace ks

/* For one sequence in the default layout. */
extern "C" void attention(KS_COMMON_PARAMETERS)
{
    for (int head = 0; head < heads; head++)
        for (int token = 0; token < seq_len; token++)
            ks::attend({KS_COMMON_ARGUMENTS}, head, token);
}
