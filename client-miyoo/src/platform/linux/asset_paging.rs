//! Streams the embedded sound and art from the executable with `madvise`: reads music ahead, and unmaps what has been
//! used.

#![expect(unsafe_code, reason = "advice on memory is a raw system call")]

use std::time::Duration;
use std::{io, thread};

use rustix::mm::{Advice, madvise};

use crate::audio::{Clip, Mixer};
use crate::gfx::atlas::Atlas;

/// The longest that a page of sound or art stays mapped. Using it again costs one page fault, and no read of the card
/// unless the system has needed the memory meanwhile.
const UNMAP_INTERVAL: Duration = Duration::from_millis(250);
/// How much of a track is read ahead, so that a slow card cannot cause an underrun.
const READ_AHEAD_SAMPLES: usize = 4 * Clip::SAMPLE_RATE_HZ as usize;

/// Spawns the thread that unmaps the pages that the mixer and the sprite cache have read. It runs until the game exits.
pub fn start_unmapping() -> io::Result<()> {
    let unmap = || {
        loop {
            thread::sleep(UNMAP_INTERVAL);
            advise(Clip::embedded_files(), Advice::LinuxDontNeed);
            advise(Atlas::embedded_pixels(), Advice::LinuxDontNeed);
        }
    };
    thread::Builder::new().name("paging".into()).spawn(unmap).map(drop)
}

/// Starts reading the next seconds of each track that is playing.
pub(super) fn read_music_ahead(mixer: &Mixer) {
    for (clip, position) in mixer.tracks() {
        let end = position + READ_AHEAD_SAMPLES;
        advise(clip.embedded_bytes(position..end), Advice::WillNeed);
        // The track loops.
        advise(clip.embedded_bytes(0..end.saturating_sub(clip.length())), Advice::WillNeed);
    }
}

/// Gives advice on the whole pages within a constant of the executable.
fn advise(constant: &'static [u8], advice: Advice) {
    let page = rustix::param::page_size();
    let pages = constant.get(constant.as_ptr().align_offset(page)..).unwrap_or_default();
    // SAFETY: the bytes are a constant, so these whole pages are mapped from the executable and have never been
    // written. A dropped page is read again when it is accessed. If the call fails, the game only uses more memory.
    let _ = unsafe { madvise(pages.as_ptr().cast_mut().cast(), pages.len() / page * page, advice) };
}
