//! `Appearance`: the style, zoom and pack that are in use, and keeping them in step with the settings.

use protocol::{CosmeticKind, Profile};

use crate::packs::{DEFAULT_PACK, PackLibrary};
use crate::saves::{Settings, StyleId, Zoom};

/// The style and zoom that the command line chose for this launch.
#[derive(Clone, Copy, Default)]
pub struct LaunchView {
    pub style: Option<StyleId>,
    pub zoom: Option<Zoom>,
}

pub(crate) struct Appearance {
    pub packs: Box<dyn PackLibrary>,
    /// Each part overrides the settings until the player changes it.
    pub launch: LaunchView,
    /// The id of a style or pack that is being tried at the Tailor, locked or not.
    pub trial: Option<(CosmeticKind, String)>,
    pub style: StyleId,
    pub zoom: Zoom,
    pub pack: String,
    /// The pack that last failed to load. It is not tried again until another has been chosen.
    pub broken_pack: Option<String>,
}

impl Appearance {
    pub fn new(packs: Box<dyn PackLibrary>, launch: LaunchView, settings: &Settings) -> Self {
        let (style, zoom) = (launch.style.unwrap_or(settings.style), launch.zoom.unwrap_or(settings.zoom));
        Self { packs, launch, trial: None, style, zoom, pack: DEFAULT_PACK.into(), broken_pack: None }
    }

    pub fn chosen_style(&self, settings: &Settings) -> StyleId {
        self.launch.style.unwrap_or(settings.style)
    }

    pub fn chosen_zoom(&self, settings: &Settings) -> Zoom {
        self.launch.zoom.unwrap_or(settings.zoom)
    }
}

/// Returns whether the server's catalogue keeps a style or a pack from this account.
pub(crate) fn is_locked(profile: Option<&Profile>, kind: CosmeticKind, id: &str) -> bool {
    profile
        .is_some_and(|profile| profile.locked_styles_and_packs.iter().any(|locked| locked.0 == kind && locked.1 == id))
}
