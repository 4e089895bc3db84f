//! LLVM IR text to a typed module, and its preparation for selection.
