/* What code built with -fsanitize-coverage=trace-pc,trace-cmp calls. c_source.py reads the records. */
#include <stdint.h>

enum { SLOTS = 1 << 16, ROOM = SLOTS / 2 };

typedef struct {
    uint64_t address; /* that the call returns to */
    int64_t label;    /* 0 for a block, 1 for a comparison, and from 2 for the cases of a switch */
    int64_t count, least, most, constant;
} record;

static record table[SLOTS];
static uint32_t order[SLOTS];
static uint32_t used;

/* Threads may race here. That can lose or double a count, and nothing worse. */
static inline void note(void *from, int64_t label, int64_t left, int64_t right, int64_t constant) {
    uint64_t address = (uint64_t)from;
    int64_t gap = (int64_t)((uint64_t)left - (uint64_t)right);
    uint32_t slot = (address + 977 * label) % SLOTS;
    while (table[slot].address != address || table[slot].label != label) {
        if (!table[slot].address) {
            if (used >= ROOM) return;
            table[slot] = (record){address, label, 0, gap, gap, constant};
            order[__atomic_fetch_add(&used, 1, __ATOMIC_RELAXED)] = slot;
            break;
        }
        slot = (slot + 1) % SLOTS;
    }
    record *own = &table[slot];
    own->count++;
    if (gap < own->least) own->least = gap;
    if (gap > own->most) own->most = gap;
}

/* Moves the records to `out`, which has room for SLOTS, and returns their number. */
int64_t kp_take_records(record *out) {
    uint32_t count = used;
    for (uint32_t at = 0; at < count; at++) {
        out[at] = table[order[at]];
        table[order[at]].address = 0;
    }
    used = 0;
    return count;
}

#define CALLER __builtin_return_address(0)

void __sanitizer_cov_trace_pc(void) { note(CALLER, 0, 0, 0, 0); }

#define COMPARISONS(bytes, type) \
    void __sanitizer_cov_trace_cmp##bytes(type a, type b) { note(CALLER, 1, a, b, 0); } \
    void __sanitizer_cov_trace_const_cmp##bytes(type constant, type b) { note(CALLER, 1, b, constant, constant); }

COMPARISONS(1, uint8_t)
COMPARISONS(2, uint16_t)
COMPARISONS(4, int32_t)
COMPARISONS(8, int64_t)

/* These compare data, and not sizes. */
void __sanitizer_cov_trace_cmpf(float a, float b) {}
void __sanitizer_cov_trace_cmpd(double a, double b) {}

/* `cases` holds their number, their width in bits, and then their values. */
void __sanitizer_cov_trace_switch(int64_t value, int64_t *cases) {
    for (int64_t at = 0; at < cases[0]; at++) note(CALLER, 2 + at, value, cases[2 + at], cases[2 + at]);
}
