//! Pages the embedded music in and out of memory with `madvise`: prefetches the next track and frees finished ones.

#![expect(unsafe_code, reason = "advice on memory is a raw system call")]

use rustix::mm::{Advice, madvise};

use crate::audio::Clip;

#[derive(Default)]
pub(crate) struct MusicPager {
    playing: [Option<Clip>; 2],
    /// The previous clips, which may still be fading out.
    fading: [Option<Clip>; 2],
}

impl MusicPager {
    /// Prefetches `wanted`, so that a slow SD card cannot cause an underrun. Frees the clips that the previous call
    /// began to fade out, unless they are in use again.
    pub fn switch_to(&mut self, wanted: &[Option<Clip>; 2]) {
        let faded = std::mem::replace(&mut self.fading, std::mem::replace(&mut self.playing, wanted.clone()));
        let finished = faded.into_iter().filter(|clip| !self.playing.contains(clip) && !self.fading.contains(clip));
        for clip in finished.flatten() {
            advise(&clip, Advice::LinuxDontNeed);
        }
        for clip in wanted.iter().flatten() {
            advise(clip, Advice::WillNeed);
        }
    }
}

fn advise(clip: &Clip, advice: Advice) {
    let Some(bytes) = clip.embedded_bytes() else { return };
    let page = rustix::param::page_size();
    let pages = bytes.get(bytes.as_ptr().align_offset(page)..).unwrap_or_default();
    // SAFETY: the bytes are a constant, so these whole pages are mapped from the executable and have never been
    // written. A dropped page is read again when it is accessed. If the call fails, the game only uses more memory.
    let _ = unsafe { madvise(pages.as_ptr().cast_mut().cast(), pages.len() / page * page, advice) };
}
