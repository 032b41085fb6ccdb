//! Audio output through ALSA. The library is loaded at run time, because MinUI and Allium do not have it.

#![expect(unsafe_code, reason = "libasound is a C library")]

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::ptr;

use anyhow::{Context, Result, bail};
use libloading::Library;

use crate::audio::{Block, SAMPLE_RATE_HZ};

const LIBRARY: &str = "libasound.so.2";
/// The buffer's length: short enough for low latency, and long enough to outlast a slow frame. ALSA starts to play once
/// the buffer is full, which keeps one underrun from causing the next.
const BUFFER_MICROSECONDS: c_uint = 43_000;

const SND_PCM_STREAM_PLAYBACK: c_int = 0;
const SND_PCM_FORMAT_S16_LE: c_int = 2;
const SND_PCM_ACCESS_RW_INTERLEAVED: c_int = 3;

/// A `snd_pcm_t *`.
type Pcm = *mut c_void;
/// A `snd_local_error_handler_t`. Its last argument is a `va_list`.
type ErrorHandler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);

/// The functions of libasound that the game calls, with the types that its headers declare.
struct Functions {
    set_error_handler: unsafe extern "C" fn(Option<ErrorHandler>) -> Option<ErrorHandler>,
    describe_error: unsafe extern "C" fn(c_int) -> *const c_char,
    open: unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int,
    set_params: unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int,
    write: unsafe extern "C" fn(Pcm, *const c_void, c_ulong) -> c_long,
    recover: unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int,
    close: unsafe extern "C" fn(Pcm) -> c_int,
}

impl Functions {
    fn load() -> Result<Self> {
        // SAFETY: libasound's initialisers have no preconditions. The library is never unloaded, so its functions stay
        // valid, and each is given its declared type.
        unsafe {
            let library = Box::leak(Box::new(Library::new(LIBRARY).with_context(|| format!("no {LIBRARY}"))?));
            Ok(Self {
                set_error_handler: *library.get("snd_lib_error_set_local")?,
                describe_error: *library.get("snd_strerror")?,
                open: *library.get("snd_pcm_open")?,
                set_params: *library.get("snd_pcm_set_params")?,
                write: *library.get("snd_pcm_writei")?,
                recover: *library.get("snd_pcm_recover")?,
                close: *library.get("snd_pcm_close")?,
            })
        }
    }

    /// Converts a negative status into an error that names `action`.
    fn check(&self, action: &str, status: c_int) -> Result<()> {
        if status < 0 {
            // SAFETY: `snd_strerror` returns a string that ends with a zero, for any number.
            let cause = unsafe { CStr::from_ptr((self.describe_error)(status)) };
            bail!("cannot {action} the default device: {}", cause.to_string_lossy());
        }
        Ok(())
    }
}

extern "C" fn ignore_error(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char, _: *mut c_void) {}

pub(crate) struct Alsa {
    functions: Functions,
    pcm: Pcm,
}

impl Alsa {
    pub fn open() -> Result<Self> {
        let functions = Functions::load()?;
        let mut pcm = ptr::null_mut();
        // SAFETY: the handler uses none of its arguments, and both pointers outlive the call.
        let status = unsafe {
            // With no sound card, ALSA would print a page about its configuration.
            (functions.set_error_handler)(Some(ignore_error));
            (functions.open)(&raw mut pcm, c"default".as_ptr(), SND_PCM_STREAM_PLAYBACK, 0)
        };
        functions.check("open", status)?;
        let device = Self { functions, pcm };
        let (format, access, channels, may_resample) = (SND_PCM_FORMAT_S16_LE, SND_PCM_ACCESS_RW_INTERLEAVED, 2, 1);
        // SAFETY: `pcm` is open.
        let status = unsafe {
            (device.functions.set_params)(
                pcm,
                format,
                access,
                channels,
                SAMPLE_RATE_HZ,
                may_resample,
                BUFFER_MICROSECONDS,
            )
        };
        device.functions.check("set up", status)?;
        Ok(device)
    }

    /// Writes one block, waiting until the buffer has room. Recovers from underruns.
    pub fn play(&mut self, block: &Block) -> Result<()> {
        let mut rest = &block[..];
        while !rest.is_empty() {
            // SAFETY: `pcm` is open, and `rest` holds that many frames in the device's format.
            let written = unsafe { (self.functions.write)(self.pcm, rest.as_ptr().cast(), rest.len() as c_ulong) };
            match usize::try_from(written) {
                Ok(frames) => rest = &rest[frames..],
                Err(_) => {
                    // SAFETY: `pcm` is open.
                    let status = unsafe { (self.functions.recover)(self.pcm, written as c_int, 1) };
                    self.functions.check("write to", status)?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Alsa {
    fn drop(&mut self) {
        // SAFETY: `pcm` is open, and is not used again.
        unsafe { (self.functions.close)(self.pcm) };
    }
}
