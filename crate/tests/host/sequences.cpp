// Algorithms that move, compare and sum the elements of sequences.
#include <algorithm>
#include <array>
#include <numeric>

#include "library.h"

constexpr int MOST = 12;

template <class T> NOINLINE uint64_t rearranges(T *items, Random random) {
    int count = 2 + random() % (MOST - 1);
    T *end = items + count, *middle = items + random() % count;
    std::array<T, MOST> first, second;
    auto is_odd = [](T item) { return uint64_t(item) % 2 == 1; };

    fill_randomly(items, count, random, 6);
    fill_randomly(first.data(), MOST, random, 6);
    fill_randomly(second.data(), MOST, random, 6);
    uint64_t hash = std::rotate(items, middle, end) - items;
    std::reverse(middle, end);
    std::swap_ranges(items, middle, first.rbegin());
    std::copy_backward(items, end - 1, end);
    hash = mix(hash, std::next_permutation(items, end));
    hash = mix(hash, std::search(first.begin(), first.end(), items, items + 2) - first.begin());
    hash = mix(hash, std::mismatch(items, end, second.begin()).first - items);
    hash = mix(hash, std::is_permutation(items, items + 2, first.begin()) + 2 * (first < second));
    auto [least, most] = std::minmax_element(items, end);
    hash = mix(mix(hash, least - items), most - items);

    // Two buffers on the stack change roles.
    T *from = first.data(), *to = second.data();
    for (int round = random() % 4; round >= 0; round--) {
        std::rotate_copy(from, from + round, from + MOST, to);
        std::swap(from, to);
    }
    std::swap(first, second);
    hash = hash_of(hash, from, std::unique(from, from + MOST));
    hash = hash_of(hash, to, std::remove_if(to, to + MOST, is_odd));
    hash = mix(hash, std::stable_partition(items, end, is_odd) - items);
    return hash_of(hash, items, end);
}

template <class T> NOINLINE uint64_t sums(Random random) {
    T items[MOST], results[MOST];
    int count = 1 + random() % MOST;
    fill_randomly(items, count, random, 10);
    std::partial_sum(items, items + count, results);
    std::adjacent_difference(results, results + count, items, std::plus<>());
    std::exclusive_scan(items, items + count, results, T(1), [](T a, T b) { return std::max(a, b); });
    T product = std::inner_product(items, items + count, results, T(0));
    return mix(uint64_t(product), std::gcd(uint64_t(product), uint64_t(random())) + std::lcm(count, 6));
}

static uint64_t lane(uint64_t input, void *global, void *shared) {
    Record<uint16_t, 7> records[MOST];
    uint64_t hash = rearranges(records, {input});
    hash = mix(hash, rearranges((uint8_t *)shared + input % 4, {hash}));
    hash = mix(hash, rearranges((int64_t *)(input & 4 ? global : shared), {hash}));
    return hash ^ sums<uint8_t>({input}) ^ sums<float>({hash}) ^ sums<unsigned __int128>({~hash});
}
