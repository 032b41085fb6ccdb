//! Linux devices: the framebuffer, evdev, ALSA, signals and paging.

pub(crate) mod alsa;
pub mod asset_paging;
pub mod audio_thread;
pub(crate) mod evdev;
pub(crate) mod framebuffer;
pub(crate) mod pixel_format;
pub mod signals;
