//! Streams the embedded sound and art from the executable with `madvise`: reads music ahead, and unmaps what has been
//! used.

#![expect(unsafe_code, reason = "advice on memory is a raw system call")]

use std::time::Duration;
use std::{io, thread};

use rustix::mm::{Advice, madvise};
use server::os::memory::{unmap, whole_pages};

use crate::audio::{Clip, Mixer};
use crate::gfx::atlas::Atlas;

/// The longest that a page of sound or art stays mapped. Using it again costs one page fault, and no read of the card
/// unless the system has needed the memory meanwhile.
const UNMAP_INTERVAL: Duration = Duration::from_millis(250);
/// How much of a track is read ahead, so that a slow card cannot cause an underrun.
const READ_AHEAD_SAMPLES: usize = 4 * Clip::SAMPLE_RATE_HZ as usize;

/// Spawns the thread that unmaps the pages that the mixer and the sprite cache have read. It runs until the game exits.
pub fn start_unmapping() -> io::Result<()> {
    let run = || {
        loop {
            thread::sleep(UNMAP_INTERVAL);
            for constant in [Clip::embedded_files(), Atlas::embedded_pixels()] {
                // SAFETY: both are constants of the executable.
                unsafe { unmap(constant) };
            }
        }
    };
    thread::Builder::new().name("paging".into()).spawn(run).map(drop)
}

/// Starts reading the next seconds of each track that is playing.
pub(super) fn read_music_ahead(mixer: &Mixer) {
    for (clip, position) in mixer.tracks() {
        let end = position + READ_AHEAD_SAMPLES;
        read_ahead(clip.embedded_bytes(position..end));
        // The track loops.
        read_ahead(clip.embedded_bytes(0..end.saturating_sub(clip.length())));
    }
}

fn read_ahead(bytes: &[u8]) {
    let pages = whole_pages(bytes);
    // SAFETY: this advice changes no memory. If the call fails, the pages are read when they are played.
    let _ = unsafe { madvise(pages.as_ptr().cast_mut().cast(), pages.len(), Advice::WillNeed) };
}
