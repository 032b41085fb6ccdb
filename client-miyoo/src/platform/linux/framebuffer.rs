//! The Linux framebuffer device (fbdev): querying its format, mapping its memory and page flipping.
//!
//! A page is the part of video memory that holds one screen's pixels. A flip makes the display show another page.

#![expect(unsafe_code, reason = "a framebuffer is reached only through ioctl and mmap")]

use std::fs::File;
use std::io;
use std::ops::DerefMut;
use std::os::fd::AsRawFd;

use anyhow::{Context, Result, ensure};
use memmap2::{MmapMut, MmapOptions};

use super::pixel_format::{ColourChannel, PageFormat};
use crate::gfx::render::{RenderedFrame, Scaler};

pub(crate) const DEVICE: &str = "/dev/fb0";

const FBIOGET_VSCREENINFO: u16 = 0x4600;
const FBIOGET_FSCREENINFO: u16 = 0x4602;
const FBIOPAN_DISPLAY: u16 = 0x4606;

/// The kernel's `struct fb_var_screeninfo`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct VarScreenInfo {
    size: [u32; 2],
    virtual_size: [u32; 2],
    offset: [u32; 2],
    bits: u32,
    grayscale: u32,
    /// Offset, length and bit order, for red, green, blue and alpha.
    channels: [[u32; 3]; 4],
    timings: [u32; 20],
}

/// The kernel's `struct fb_fix_screeninfo`.
#[repr(C)]
#[derive(Default)]
struct FixScreenInfo {
    id: [u8; 16],
    memory_start: libc::c_ulong,
    memory_length: u32,
    kind: [u32; 3],
    pan_steps: [u16; 3],
    stride: u32,
    registers_start: libc::c_ulong,
    rest: [u32; 4],
}

/// Pans the display to a row of video memory. On the handheld, panning waits for vsync.
pub(crate) trait Pan {
    fn pan(&mut self, row: usize) -> io::Result<()>;
}

pub(crate) struct Device {
    file: File,
    screen_info: VarScreenInfo,
}

impl Pan for Device {
    fn pan(&mut self, row: usize) -> io::Result<()> {
        let mut variable = VarScreenInfo { offset: [0, row as u32], ..self.screen_info };
        // SAFETY: this request takes a `fb_var_screeninfo`, whose layout `VarScreenInfo` has.
        unsafe { ioctl(&self.file, FBIOPAN_DISPLAY, &mut variable) }
    }
}

/// # Safety
/// `T` must be the structure that `request` reads and writes.
unsafe fn ioctl<T>(file: &File, request: u16, argument: &mut T) -> io::Result<()> {
    // SAFETY: the descriptor is open, and the caller guarantees the argument's type.
    let result = unsafe { libc::ioctl(file.as_raw_fd(), request.into(), std::ptr::from_mut(argument)) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(crate) struct LinuxFramebuffer<D: Pan = Device, M: DerefMut<Target = [u8]> = MmapMut> {
    device: D,
    memory: M,
    format: PageFormat,
    scaler: Scaler,
    /// The display's row offset before the game started. It is restored on drop.
    original_row: usize,
    /// The first row of the visible page.
    visible_row: usize,
    page_count: usize,
}

impl LinuxFramebuffer {
    pub fn open(rotated: bool) -> Result<Self> {
        let file =
            File::options().read(true).write(true).open(DEVICE).with_context(|| format!("cannot open {DEVICE}"))?;
        let mut variable = VarScreenInfo::default();
        let mut fixed = FixScreenInfo::default();
        // SAFETY: each request is given the structure that the kernel defines for it.
        unsafe { ioctl(&file, FBIOGET_VSCREENINFO, &mut variable).and(ioctl(&file, FBIOGET_FSCREENINFO, &mut fixed)) }
            .with_context(|| format!("{DEVICE} is not a framebuffer"))?;
        let [width, height] = variable.size.map(|side| side as usize);
        let channels =
            [0, 1, 2].map(|which| ColourChannel::new(variable.channels[which][0], variable.channels[which][1]));
        let format = PageFormat {
            width,
            height,
            stride: fixed.stride as usize,
            bits_per_pixel: variable.bits,
            channels,
            rotated,
        };
        let (pages, bits, stride) = (variable.virtual_size[1] / variable.size[1].max(1), variable.bits, fixed.stride);
        tracing::info!("{DEVICE}: {width}x{height}, {bits} bits, stride {stride}, {pages} pages, rotated: {rotated}");
        format.validate()?;
        let length = (fixed.memory_length as usize).min(format.stride * variable.virtual_size[1] as usize);
        // SAFETY: other processes also draw into this memory, but this one only writes to it, and any bytes are valid.
        let memory =
            unsafe { MmapOptions::new().len(length).map_mut(&file) }.with_context(|| format!("cannot map {DEVICE}"))?;
        Self::new(Device { file, screen_info: variable }, memory, format, variable.offset[1] as usize)
    }
}

impl<D: Pan, M: DerefMut<Target = [u8]>> LinuxFramebuffer<D, M> {
    fn new(device: D, memory: M, format: PageFormat, visible_row: usize) -> Result<Self> {
        ensure!(
            memory.len() >= visible_row * format.stride + format.size_bytes(),
            "{DEVICE} has less memory than its screen needs"
        );
        Ok(Self {
            page_count: memory.len() / format.size_bytes(),
            device,
            memory,
            format,
            scaler: format.scaler(),
            original_row: visible_row,
            visible_row,
        })
    }

    pub fn can_flip(&self) -> bool {
        self.page_count > 1
    }

    /// Waits for vsync by panning to the page that is already visible. Returns false if the device cannot pan.
    pub fn wait_for_vsync(&mut self) -> bool {
        self.can_flip() && self.device.pan(self.visible_row).is_ok()
    }

    /// Draws `frame` on the next page and flips to it, or draws on the visible page if there is only one. It uses every
    /// page in turn, so that with three or more, the page being drawn is off the screen even if a flip does not wait
    /// for vsync.
    pub fn present(&mut self, frame: &RenderedFrame) {
        let height = self.format.height;
        let row =
            if self.can_flip() { (self.visible_row / height + 1) % self.page_count * height } else { self.visible_row };
        self.format.write(
            frame,
            &mut self.scaler,
            &mut self.memory[row * self.format.stride..][..self.format.size_bytes()],
        );
        if !self.can_flip() {
            return;
        }
        match self.device.pan(row) {
            Ok(()) => self.visible_row = row,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => {
                tracing::warn!("the screen cannot flip pages ({error}); drawing on the one that shows");
                self.page_count = 1;
            }
        }
    }
}

/// Clears the screen and restores its offset, as Onion expects. This also runs after a panic.
impl<D: Pan, M: DerefMut<Target = [u8]>> Drop for LinuxFramebuffer<D, M> {
    fn drop(&mut self) {
        self.memory.fill(0);
        if self.visible_row != self.original_row
            && let Err(error) = self.device.pan(self.original_row)
        {
            tracing::warn!("the screen's offset could not be restored: {error}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gfx::atlas::Atlas;
    use crate::gfx::draw_list::DrawList;
    use crate::gfx::render::Renderer;
    use crate::platform::linux::pixel_format::NATIVE_CHANNELS;

    struct FakeDriver<'a> {
        works: bool,
        pans: &'a mut Vec<usize>,
    }

    impl Pan for FakeDriver<'_> {
        fn pan(&mut self, row: usize) -> io::Result<()> {
            self.pans.push(row);
            if self.works { Ok(()) } else { Err(io::ErrorKind::InvalidInput.into()) }
        }
    }

    /// Presents two frames and drops the framebuffer, then checks which pages were drawn on and which rows were panned
    /// to.
    fn check(pages: usize, start_row: usize, works: bool, drawn: &[bool], expected_pans: &[usize]) {
        let channels = NATIVE_CHANNELS;
        let format = PageFormat { width: 640, height: 480, stride: 2560, bits_per_pixel: 32, channels, rotated: true };
        let mut memory = vec![0u32; pages * 640 * 480];
        let mut pans = Vec::new();
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut memory);
        let mut screen =
            LinuxFramebuffer::new(FakeDriver { works, pans: &mut pans }, bytes, format, start_row).unwrap();
        let draw_list = DrawList::default();
        let mut renderer = Renderer::new(Atlas::embedded().unwrap().into());
        for _ in 0..2 {
            screen.present(&renderer.render(&draw_list));
        }
        assert_eq!(screen.memory.chunks(format.size_bytes()).map(|page| page[3] != 0).collect::<Vec<_>>(), drawn);
        drop(screen);
        assert_eq!(pans, expected_pans);
        assert!(memory.iter().all(|&pixel| pixel == 0));
    }

    #[test]
    fn pages_are_flipped_from_wherever_they_start_and_restored_blank() {
        check(1, 0, true, &[true], &[]);
        check(2, 480, true, &[true, true], &[0, 480]);
        check(3, 480, true, &[true, false, true], &[960, 0, 480]);
        check(3, 0, false, &[true, true, false], &[480]);
    }

    #[test]
    fn waiting_for_vsync_keeps_the_page_and_needs_page_flipping() {
        let channels = NATIVE_CHANNELS;
        let format = PageFormat { width: 640, height: 480, stride: 2560, bits_per_pixel: 32, channels, rotated: true };
        let mut pans = Vec::new();
        for (pages, row) in [(1, 0), (2, 480)] {
            let driver = FakeDriver { works: true, pans: &mut pans };
            let mut screen = LinuxFramebuffer::new(driver, vec![0; pages * format.size_bytes()], format, row).unwrap();
            assert_eq!(screen.wait_for_vsync(), pages > 1);
        }
        assert_eq!(pans, [480]);
    }

    #[test]
    fn struct_sizes_match_the_kernel_abi() {
        assert_eq!(
            (size_of::<VarScreenInfo>(), size_of::<FixScreenInfo>()),
            (160, if size_of::<usize>() == 8 { 80 } else { 68 })
        );
    }
}
