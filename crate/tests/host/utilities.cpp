// Containers, wrappers that call through pointers, and arithmetic.
#include <algorithm>
#include <bit>
#include <bitset>
#include <charconv>
#include <deque>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "library.h"

#ifdef __AMDGPU__
extern "C" void abort() noexcept { __builtin_trap(); }
namespace std {
void __throw_length_error(const char *) { __builtin_trap(); }
void __throw_bad_function_call() { __builtin_trap(); }
} // namespace std
#endif

// Hands out memory from a pointer onwards, and never takes it back.
template <class T> struct Arena {
    using value_type = T;
    char **next;

    Arena(char **next) : next(next) {}
    template <class Other> Arena(Arena<Other> other) : next(other.next) {}
    T *allocate(size_t count) { return (T *)std::exchange(*next, *next + (count * sizeof(T) + 15) / 16 * 16); }
    void deallocate(T *, size_t) {}
    // The defaults for these two have variable arguments.
    template <class Item> void destroy(Item *) {}
    size_t max_size() const { return GLOBAL_BYTES; }
    bool operator==(const Arena &) const = default;
};

template <class Container> NOINLINE uint64_t edits(void *memory, Random random) {
    char *next = (char *)memory;
    Container items{typename Container::allocator_type(&next)};
    for (int step = random() % 14; step >= 0; step--) {
        uint32_t choice = random();
        if (choice % 4 == 0 && !items.empty()) {
            items.erase(items.begin() + choice / 4 % items.size());
        } else {
            items.insert(items.begin() + choice / 4 % (items.size() + 1), choice % 100);
        }
    }
    return hash_of(0, items.rbegin(), items.rend());
}

using Choice = std::variant<int8_t, double, Record<uint16_t, 5>, std::pair<uint64_t, bool>>;

NOINLINE static std::optional<Choice> choose(uint32_t bits) {
    switch (bits % 5) {
    case 0: return int8_t(bits / 8 % 100);
    case 1: return bits / 4.0;
    case 2: return Record<uint16_t, 5>(bits);
    case 3: return std::pair(uint64_t(bits) << 20, bits > 1u << 30);
    default: return std::nullopt;
    }
}

NOINLINE static uint64_t wrappers(Random random) {
    uint64_t hash = 0;
    auto number = [](auto item) {
        if constexpr (requires { item.first; }) return item.first + item.second;
        else return uint64_t(item);
    };
    std::function<void(uint64_t)> add = [&hash](uint64_t value) { hash = mix(hash, value); };
    std::function<void(uint64_t)> other = [&hash, salt = random()](uint64_t value) { hash += value ^ salt; };
    for (int round = 0; round < 4; round++) {
        if (random() % 2) add.swap(other);
        add(std::visit(number, choose(random()).value_or(int8_t(round))));
    }
    std::tuple<uint8_t, uint64_t, int16_t> a{random() % 2, random() % 3, random()}, b{1, 1, 0};
    std::apply([&](auto... parts) { (other(parts), ...); }, std::max(a, b));
    return hash;
}

NOINLINE static uint64_t numbers(uint64_t input) {
    char text[72];
    int base = 2 + input % 35;
    char *end = std::to_chars(text, text + sizeof text, int64_t(input) >> input % 48, base).ptr;
    int64_t parsed = 0;
    std::from_chars(text, end, parsed, base);
    std::bitset<150> bits(input);
    bits = (bits << input % 97 | ~bits >> input % 131).flip();
    uint64_t hash = mix(mix(hash_of(0, text, end), parsed), bits.count() + 256 * bits._Find_first());
    return mix(hash, std::rotl(input, base) + std::bit_ceil(uint32_t(input) >> 9) + std::countr_one(uint16_t(input)));
}

static uint64_t lane(uint64_t input, void *global, void *shared) {
    using Item = Record<uint16_t, 3>;
    alignas(16) char own[512];
    uint64_t hash = edits<std::vector<Item, Arena<Item>>>(input & 1 ? own : shared, {input});
    hash = mix(hash, edits<std::deque<uint64_t, Arena<uint64_t>>>(global, {hash}));
    return mix(mix(hash, wrappers({hash})), numbers(input));
}
