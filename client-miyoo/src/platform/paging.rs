//! Tells the kernel which music is about to be played from the program's file, and which is over.

#![expect(unsafe_code, reason = "advice on memory is a raw system call")]

use rustix::mm::{Advice, madvise};

use crate::audio::Clip;

#[derive(Default)]
pub(super) struct Pager {
    /// What is playing, and what may still be fading out.
    tracks: [[Option<Clip>; 2]; 2],
}

impl Pager {
    /// Reads `wanted` ahead, so that the card never starves the speaker, and lets go of what has long faded.
    pub fn turn_to(&mut self, wanted: [Option<Clip>; 2]) {
        let [playing, faded] = self.tracks;
        self.tracks = [wanted, playing];
        let over = faded.into_iter().filter(|clip| !self.tracks.as_flattened().contains(clip));
        over.flatten().for_each(|clip| advise(clip, Advice::LinuxDontNeed));
        wanted.into_iter().flatten().for_each(|clip| advise(clip, Advice::WillNeed));
    }
}

fn advise(clip: Clip, advice: Advice) {
    let (bytes, page) = (clip.bytes(), rustix::param::page_size());
    let pages = bytes.get(bytes.as_ptr().align_offset(page)..).unwrap_or_default();
    // SAFETY: a clip is a constant, so these whole pages are mapped from the program's file and have never been written.
    // One that is dropped is read again if it is touched. If the advice is refused, the game only uses more memory.
    let _ = unsafe { madvise(pages.as_ptr().cast_mut().cast(), pages.len() / page * page, advice) };
}
