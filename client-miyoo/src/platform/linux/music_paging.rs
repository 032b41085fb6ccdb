//! Pages the embedded music in and out of memory with `madvise`: prefetches the next track and frees finished ones.

#![expect(unsafe_code, reason = "advice on memory is a raw system call")]

use rustix::mm::{Advice, madvise};

use crate::audio::Clip;

#[derive(Default)]
pub(crate) struct MusicPager {
    /// The clips that are playing, then the previous ones, which may still be fading out.
    tracks: [[Option<Clip>; 2]; 2],
}

impl MusicPager {
    /// Prefetches `wanted`, so that a slow SD card cannot cause an underrun, and frees clips that have faded out.
    pub fn switch_to(&mut self, wanted: [Option<Clip>; 2]) {
        let [playing, faded] = self.tracks;
        self.tracks = [wanted, playing];
        let finished = faded.into_iter().filter(|clip| !self.tracks.as_flattened().contains(clip));
        finished.flatten().for_each(|clip| advise(clip, Advice::LinuxDontNeed));
        wanted.into_iter().flatten().for_each(|clip| advise(clip, Advice::WillNeed));
    }
}

fn advise(clip: Clip, advice: Advice) {
    let (bytes, page) = (clip.bytes(), rustix::param::page_size());
    let pages = bytes.get(bytes.as_ptr().align_offset(page)..).unwrap_or_default();
    // SAFETY: a clip is a constant, so these whole pages are mapped from the executable and have never been written. A
    // dropped page is read again when it is accessed. If the call fails, the game only uses more memory.
    let _ = unsafe { madvise(pages.as_ptr().cast_mut().cast(), pages.len() / page * page, advice) };
}
