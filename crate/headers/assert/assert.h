// On the device a failed assertion prints through the buffered printf and traps, which needs no call to the host.
// Like the C library's, this file may be included again after NDEBUG has changed.
#if __has_include_next(<assert.h>)
#include_next <assert.h>
#endif

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define __RG_QUOTE(text) #text
#define __RG_PLACE(line) __FILE_NAME__ ":" __RG_QUOTE(line)
#define assert(...)                                  \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), true) \
       ? (void)0                                     \
       : (__builtin_printf(__RG_PLACE(__LINE__) ": assertion `%s` failed\n", #__VA_ARGS__), __builtin_trap()))
#endif
