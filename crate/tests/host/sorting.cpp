// Sorting, heaps and searching, on the stack, in global memory and in LDS.
#include <algorithm>
#include <functional>

#include "library.h"

// Past 16 elements, `std::sort` recurses.
constexpr int MOST = 24;

template <class T> NOINLINE uint64_t sorts(T *items, Random random) {
    int count = 1 + random() % MOST;
    T *end = items + count, *middle = items + random() % count;
    T other[MOST], merged[2 * MOST];
    uint64_t hash = 0;

    fill_randomly(items, count, random, 40);
    std::sort(items, end);
    T key(random() % 40);
    auto [low, high] = std::equal_range(items, end, key);
    hash = mix(mix(hash_of(hash, items, end), low - items), high - items);

    fill_randomly(other, count, random, 40);
    std::make_heap(other, other + count);
    std::pop_heap(other, other + count);
    std::push_heap(other, other + count);
    std::sort_heap(other, other + count);
    hash = hash_of(hash, merged, std::set_symmetric_difference(items, end, other, other + count, merged));
    hash = hash_of(hash, merged, std::merge(items, end, other, other + count, merged));

    fill_randomly(items, count, random, 100);
    std::nth_element(items, middle, end);
    hash = mix(hash, uint64_t(*middle));
    std::stable_sort(std::reverse_iterator(end), std::reverse_iterator(items), [&](const T &a, const T &b) {
        return (uint64_t(a) ^ uint64_t(key)) % 8 < (uint64_t(b) ^ uint64_t(key)) % 8;
    });
    return hash_of(hash, items, end);
}

static uint64_t lane(uint64_t input, void *global, void *shared) {
    int16_t own[MOST];
    uint64_t hash = sorts(own, {input});
    hash = mix(hash, sorts((Record<uint8_t, 3> *)shared, {hash}));
    hash = mix(hash, sorts((double *)global, {hash}));
    Record<uint32_t, 5> records[MOST];
    return mix(hash, sorts(input & 1 ? records : (Record<uint32_t, 5> *)(input & 2 ? global : shared), {hash}));
}
