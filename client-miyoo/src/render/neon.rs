//! The two passes over the whole world, in NEON, for which the compiler's own code takes four times as long.
//! Each does exactly what its namesake in `passes` does, and `make bench` compares their pictures.

#![expect(unsafe_code, reason = "stable Rust has no NEON intrinsics for 32-bit ARM")]

use std::arch::asm;

use crate::scene::VIEW;

const WIDTH: usize = VIEW.0 as usize;
const _: () = assert!(WIDTH > 0 && WIDTH.is_multiple_of(16));

pub(super) fn illuminate(target: &mut [u32; WIDTH], [blue, green, red]: [&[u8; WIDTH]; 3]) {
    // SAFETY: it passes once over each array, in whole blocks of 16, and uses no register that C must preserve.
    unsafe {
        asm!(
            "vmov.i8 q15, #128",
            "2:",
            "add r4, r0, #32",
            "vld4.8 {{d0, d2, d4, d6}}, [r0]",
            "vld4.8 {{d1, d3, d5, d7}}, [r4]",
            "vld1.8 {{d16, d17}}, [r1]!",
            "vld1.8 {{d18, d19}}, [r2]!",
            "vld1.8 {{d20, d21}}, [r3]!",
            // Where a pixel glows, its light becomes 128.
            "vshr.s8 q11, q3, #7",
            "vbit q8, q15, q11",
            "vbit q9, q15, q11",
            "vbit q10, q15, q11",
            "vmull.u8 q11, d0, d16",
            "vmull.u8 q12, d1, d17",
            "vmull.u8 q13, d2, d18",
            "vmull.u8 q14, d3, d19",
            "vmull.u8 q8, d4, d20",
            "vmull.u8 q9, d5, d21",
            "vqshrn.u16 d0, q11, #7",
            "vqshrn.u16 d1, q12, #7",
            "vqshrn.u16 d2, q13, #7",
            "vqshrn.u16 d3, q14, #7",
            "vqshrn.u16 d4, q8, #7",
            "vqshrn.u16 d5, q9, #7",
            "vst4.8 {{d0, d2, d4, d6}}, [r0]!",
            "vst4.8 {{d1, d3, d5, d7}}, [r0]!",
            "subs r12, r12, #16",
            "bne 2b",
            inout("r0") target.as_mut_ptr() => _,
            inout("r1") blue.as_ptr() => _,
            inout("r2") green.as_ptr() => _,
            inout("r3") red.as_ptr() => _,
            inout("r12") WIDTH => _,
            out("r4") _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}

pub(super) fn double([upper, lower]: &mut [[u32; 2 * WIDTH]; 2], source: &[u32; WIDTH]) {
    // SAFETY: it passes once over each array, in whole blocks of 8 and 16, and uses no register that C must preserve.
    unsafe {
        asm!(
            "2:",
            "vld1.32 {{d0, d1}}, [r2]!",
            "vld1.32 {{d4, d5}}, [r2]!",
            "vmov q1, q0",
            "vmov q3, q2",
            "vzip.32 q0, q1",
            "vzip.32 q2, q3",
            "vstmia r0!, {{d0-d7}}",
            "vstmia r1!, {{d0-d7}}",
            "subs r3, r3, #8",
            "bne 2b",
            inout("r0") upper.as_mut_ptr() => _,
            inout("r1") lower.as_mut_ptr() => _,
            inout("r2") source.as_ptr() => _,
            inout("r3") WIDTH => _,
            clobber_abi("C"),
            options(nostack),
        );
    }
}
