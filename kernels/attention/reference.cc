/* reference.cc - attention in fp64, one query at a time. A double holds the weights as they are, so
 * nothing is subtracted from the scores or rescaled. */
#include "problem.h"

namespace ks
{

static double dot(const Element *a, const Element *b, int count)
{
    constexpr int ways = 8; /* Separate sums, which a compiler may vectorise. */
    double sums[ways] = {}, sum = 0;
    int i = 0;

    for (; i + ways <= count; i += ways)
        for (int j = 0; j < ways; j++)
            sums[j] += (double)widen(a[i + j]) * widen(b[i + j]);
    for (; i < count; i++)
        sum += (double)widen(a[i]) * widen(b[i]);
    for (double part : sums)
        sum += part;
    return sum;
}

static void attend_plainly(const Problem &p, int sequence, int head, int token)
{
    constexpr int slice = 256;
    const i64 row = p.query_rows().at(sequence, head, token);

    for (int left = 0; left < p.v_dim; left += slice) {
        const i64 columns = lesser(slice, p.v_dim - left);
        double sums[slice] = {}, total = 0;

        for (int key = 0; key < p.keys_seen_by(token); key++) {
            const i64 at = p.key_rows().at(sequence, head / p.group(), key);
            const double score = dot(p.q + row * p.head_dim, p.k + at * p.head_dim, p.head_dim);
            const double weight = __builtin_exp(p.scale * score);

            total += weight;
            for (i64 j = 0; j < columns; j++)
                sums[j] += weight * widen(p.v[at * p.v_dim + left + j]);
        }
        for (i64 j = 0; j < columns; j++)
            p.o[row * p.v_dim + left + j] = to_element((float)(total == 0 ? 0 : sums[j] / total));
    }
}

} // namespace ks

extern "C" void attention_reference(KS_COMMON_PARAMETERS)
{
    for (int sequence = 0; sequence < batch; sequence++)
        for (int head = 0; head < heads; head++)
            for (int token = 0; token < seq_len; token++)
                ks::attend_plainly({KS_COMMON_ARGUMENTS}, sequence, head, token);
}
