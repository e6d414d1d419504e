/* task.h - how the work is cut up and ordered.
 *
 * A task is a tile of queries against a share of their keys, for one slice of the output's columns.
 * A tile's rows are `tile_tokens` tokens of one head, then of the next, for up to `tile_heads`
 * heads that share their keys. */
#ifndef KS_ATTENTION_TASK_H
#define KS_ATTENTION_TASK_H
#include "problem.h"

namespace ks
{

struct Task {
    int sequence, kv_head, head, token;
    int heads, tokens; /* How many of each are inside the problem. */
    int column, split;
    int key_begin, key_end; /* Both are 0 if the share is empty. */
    int clear_end;          /* Every row sees the share's keys before this one. */
};

/* Returns index % count, and leaves the quotient. Most counts are 1, and a division is slow. */
KS_DEVICE unsigned take_digit(unsigned &index, unsigned count)
{
    if (count == 1)
        return 0;

    const unsigned digit = index % count;
    index /= count;
    return digit;
}

/* Tasks come in sections of key heads that fit in L2 together. Within one, the last tokens come
 * first: under a causal mask they take longest, which leaves short tasks to even out the end. */
class Tasks
{
  public:
    KS_DEVICE explicit Tasks(const Problem &p)
        : p(p), group(p.group()), head_tiles(cdiv(group, p.tile_heads)),
          token_tiles(cdiv(p.seq_len, p.tile_tokens)), slices(cdiv(p.v_dim, value_tile))
    {
    }

    KS_DEVICE unsigned count() const
    {
        return p.batch * p.kv_heads * head_tiles * token_tiles * slices * p.splits;
    }

    KS_DEVICE Task at(unsigned position) const
    {
        unsigned index = count() - 1 - position;
        Task task;

        task.split = take_digit(index, p.splits);
        task.column = take_digit(index, slices) * value_tile;

        const unsigned in_group = take_digit(index, head_tiles) * p.tile_heads;
        unsigned in_section = take_digit(index, p.section * token_tiles);
        unsigned key_head = index * p.section;

        key_head +=
            take_digit(in_section, lesser<unsigned>(p.section, p.batch * p.kv_heads - key_head));
        task.kv_head = take_digit(key_head, p.kv_heads);
        task.sequence = key_head;
        task.head = task.kv_head * group + in_group;
        task.heads = lesser<int>(p.tile_heads, group - in_group);
        task.token = in_section * p.tile_tokens;
        task.tokens = lesser(p.tile_tokens, p.seq_len - task.token);
        share_keys(task);
        return task;
    }

  private:
    KS_DEVICE void share_keys(Task &task) const
    {
        const int end = p.keys_seen_by(task.token + task.tokens - 1);
        unsigned least = end > 0 ? cdiv(end, block_n) : 0;
        const unsigned extra = take_digit(least, p.splits), split = task.split;
        const unsigned blocks = least + (split < extra);

        task.key_begin = blocks ? (split * least + lesser(split, extra)) * block_n : 0;
        task.key_end = blocks ? lesser<int>(task.key_begin + blocks * block_n, end) : 0;
        task.clear_end = lesser(task.key_end, p.keys_seen_by(task.token));
    }

    const Problem &p;
    const unsigned group, head_tiles, token_tiles, slices;
};

/* A row of a task's tile. */
struct TileRow {
    int head, token; /* From the task's first. */

    /* A float divides numbers this small exactly, and in far fewer instructions. */
    KS_DEVICE TileRow(const Problem &p, int row)
        : head((row + 0.5f) * inverse(p.tile_tokens)), token(row - head * p.tile_tokens)
    {
    }

    KS_DEVICE bool is_inside(const Task &task) const
    {
        return head < task.heads && token < task.tokens;
    }

    KS_DEVICE i64 in_tensor(const Problem &p, const Task &task) const
    {
        return p.query_rows().at(task.sequence, task.head + head, task.token + token);
    }

    KS_DEVICE int key_end(const Problem &p, const Task &task) const
    {
        return lesser(task.key_end, p.keys_seen_by(task.token + token));
    }
};

} // namespace ks
#endif
