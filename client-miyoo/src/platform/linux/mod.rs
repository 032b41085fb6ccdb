//! Linux devices: the framebuffer, evdev, ALSA and signals.

pub(crate) mod alsa;
pub mod audio_thread;
pub(crate) mod evdev;
pub(crate) mod framebuffer;
pub(crate) mod music_paging;
pub(crate) mod pixel_format;
pub mod signals;
