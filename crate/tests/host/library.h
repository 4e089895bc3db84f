// What the drivers of the standard library share.
#include "lanes.h"

#include <new>

#ifdef __AMDGPU__
// The GPU has no C library, and no heap. Algorithms that ask for a buffer do without one.
extern "C" int memcmp(const void *left, const void *right, size_t count) noexcept {
    auto a = (const unsigned char *)left, b = (const unsigned char *)right;
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i]) return a[i] - b[i];
    }
    return 0;
}
void *operator new(size_t, const std::nothrow_t &) noexcept { return nullptr; }
void operator delete(void *) noexcept {}
void operator delete(void *, size_t) noexcept {}
#endif

struct Random {
    uint64_t state;

    NOINLINE uint32_t operator()() {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return state >> 33;
    }
};

// Elements of several sizes, which are passed and copied in different ways. Equal keys mean equal elements.
template <class Word, int WORDS> struct Record {
    Word words[WORDS];

    Record() = default;
    Record(uint32_t key) {
        for (int i = 0; i < WORDS; i++) words[i] = Word(key * (2 * i + 1));
    }
    explicit operator uint64_t() const { return words[0] + 3 * uint64_t(words[WORDS - 1]); }
    friend bool operator<(Record a, const Record &b) { return a.words[0] < b.words[0]; }
    friend bool operator==(const Record &a, Record b) { return a.words[0] == b.words[0]; }
};

template <class Iterator> NOINLINE uint64_t hash_of(uint64_t hash, Iterator first, Iterator last) {
    for (; first != last; ++first) hash = mix(hash, uint64_t(*first));
    return hash;
}

template <class T> NOINLINE void fill_randomly(T *items, int count, Random &random, uint32_t keys) {
    for (int i = 0; i < count; i++) new (items + i) T(random() % keys);
}
