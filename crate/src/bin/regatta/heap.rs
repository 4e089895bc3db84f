//! The command's heap. A compile is over in a millisecond, of which the system's allocator would take a tenth, and the
//! first touch of each small page as much again.

use std::alloc::{GlobalAlloc, Layout, System};

use talc::cell::TalcSyncCell;
use talc::source::GlobalAllocSource;
use talc::{DefaultBinning, TalcCell};

const HUGE_PAGE: usize = 2 << 20;
/// Long blocks let lists grow in place. Their pages cost nothing until they are touched.
const BLOCK: usize = 32 << 20;

// SAFETY: the command has one thread and handles no signal. A second thread would need `TalcLock` here.
#[global_allocator]
static HEAP: TalcSyncCell<GlobalAllocSource<HugePages>, DefaultBinning> =
    unsafe { TalcSyncCell::new(TalcCell::new(GlobalAllocSource::with_block_size(HugePages, BLOCK))) };

/// The system's memory, in huge pages if the kernel has any to give.
#[derive(Debug)]
struct HugePages;

// SAFETY: each block comes from `System`, and goes back to it with the layout that it came with.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Ok(layout) = layout.align_to(HUGE_PAGE) else { return std::ptr::null_mut() };
        // SAFETY: the size is not zero, by the caller's promise. The advice leaves the content alone, and may fail.
        unsafe {
            let block = System.alloc(layout);
            // The block's last bytes are written at once, and are not worth a huge page.
            libc::madvise(block.cast(), layout.size().saturating_sub(HUGE_PAGE), libc::MADV_HUGEPAGE);
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `alloc` made the same layout.
        unsafe { System.dealloc(block, layout.align_to(HUGE_PAGE).unwrap_or(layout)) }
    }
}
