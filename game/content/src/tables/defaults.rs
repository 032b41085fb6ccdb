//! The default values that several tables share.

pub(super) fn default_count() -> u8 {
    1
}

pub(super) fn default_percent() -> u16 {
    100
}
