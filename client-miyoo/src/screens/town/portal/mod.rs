//! The screens at the portal: the tier, the place and the kind of run, vows, and the daily run.

mod daily;
mod place_select;
pub(crate) mod run_select;
mod select;
mod vows;

pub(super) use self::select::open;
