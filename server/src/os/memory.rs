//! Gives back memory that is no longer needed: free heap, and the pages of the program that have been read.

#![allow(unsafe_code, reason = "neither the allocator nor the kernel has a safe interface for this")]

use std::ffi::{c_int, c_void};

use rustix::mm::{Advice, madvise};

/// Returns the free heap to the system, and unmaps the program's code and constants. Each page comes back when it is
/// next used.
///
/// Parsing the command line and the content, and opening the database, take several megabytes of code that never runs
/// again, and leave much of the heap free but resident.
pub fn release_start_up_pages() {
    // SAFETY: the callback has the signature that the C library calls it with, and takes no data.
    unsafe { libc::dl_iterate_phdr(Some(unmap_read_only_segments), std::ptr::null_mut()) };
    release_free_heap();
}

/// Returns the heap's free pages to the system. The allocator would keep all but those at the heap's end.
pub fn release_free_heap() {
    // SAFETY: `malloc_trim` takes no pointers, and locks each heap as `free` does.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Unmaps the whole pages within some bytes that are part of the executable.
///
/// # Safety
/// `bytes` must be mapped from a file and never written. A dropped page is then read again, unchanged, when it is used.
pub unsafe fn unmap(bytes: &[u8]) {
    let pages = whole_pages(bytes);
    // SAFETY: the caller guarantees that this changes no byte. If the call fails, the program only uses more memory.
    let _ = unsafe { madvise(pages.as_ptr().cast_mut().cast(), pages.len(), Advice::LinuxDontNeed) };
}

/// Returns the part of `bytes` that is made of whole pages.
pub fn whole_pages(bytes: &[u8]) -> &[u8] {
    let page = rustix::param::page_size();
    let aligned = bytes.get(bytes.as_ptr().align_offset(page)..).unwrap_or_default();
    &aligned[..aligned.len() / page * page]
}

/// Handles the first loaded object, which is the program itself, and stops there.
unsafe extern "C" fn unmap_read_only_segments(program: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
    // SAFETY: the C library passes a valid description, whose table has `dlpi_phnum` segments.
    let (base, segments) = unsafe {
        ((*program).dlpi_addr, std::slice::from_raw_parts((*program).dlpi_phdr, (*program).dlpi_phnum.into()))
    };
    for segment in segments.iter().filter(|it| it.p_type == libc::PT_LOAD && it.p_flags & libc::PF_W == 0) {
        let start = std::ptr::with_exposed_provenance((base + segment.p_vaddr) as usize);
        // SAFETY: a loaded segment that is not writable is mapped from the executable for as long as the program runs.
        unsafe { unmap(std::slice::from_raw_parts(start, segment.p_filesz as usize)) };
    }
    1
}
