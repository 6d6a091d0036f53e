//! Huge pages for large tables, whose random accesses otherwise miss the TLB nearly every time.

/// Asks the system to back the vector's whole capacity with huge pages. It is only advice: call it after
/// allocating and before filling.
pub fn advise<T>(table: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::mman::{MmapAdvise, madvise};
        const PAGE: usize = 4096;
        const WORTHWHILE: usize = 4 << 20;

        let bytes = table.capacity() * size_of::<T>();
        let start = table.as_mut_ptr().cast::<std::ffi::c_void>();
        // Whole pages, so that the allocator's mapping stays in one piece and can still grow in place.
        let page_start = std::ptr::NonNull::new(start.map_addr(|address| address & !(PAGE - 1)));
        if let Some(page_start) = page_start.filter(|_| bytes >= WORTHWHILE) {
            // SAFETY: the range is mapped, and this advice changes neither its contents nor its protection.
            _ = unsafe { madvise(page_start, bytes + start.addr() % PAGE, MmapAdvise::MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = table;
}
