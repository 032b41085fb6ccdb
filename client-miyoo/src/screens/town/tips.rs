//! Town tips: suggestions for what to do next, spoken by the Portal Keeper NPC.

use protocol::{BountyCard, Currency, Goods, Profile};

use super::gear;
use super::story::talk;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::screens::Context;
use crate::ui::{Outfit, Painter, button_hints};

pub(crate) const PORTAL_KEEPER_ART: &str = "portalkeeper";
pub(crate) const BANNER: Rect = Rect::centred(button_hints::BAR.y - 96, 624, 92);
const BANNER_DELAY_MS: u32 = 700;
const BANNER_DURATION_MS: u32 = 8000;
/// The amount of carried Crux from which the tip about the bank is shown. A death takes part of the Crux carried.
const BANK_TIP_MIN_CRUX: u64 = 400;

pub(crate) struct Tip {
    /// The id that the settings file records once the tip has been shown.
    id: &'static str,
    pub text: &'static str,
    is_due: fn(&Profile) -> bool,
}

/// All tips, highest priority first.
const TIPS: [Tip; 11] = [
    Tip {
        id: "portal",
        text: "Welcome to the Hollow. Try my portal, north of the square. It is free, and you have nothing to lose.",
        is_due: is_new_character,
    },
    Tip {
        id: "surplus",
        text: "Your stash will not shut. The Scrapper, south-east of the square, pays for what you can spare.",
        is_due: |profile| profile.stash.len() > profile.stash_size.into(),
    },
    Tip {
        id: "wear",
        text: "You own better than you wear. Open the stash, west of my portal, and put it on.",
        is_due: |profile| profile.stash.iter().any(|item| Outfit::from(profile).is_upgrade(item)),
    },
    Tip {
        id: "perk",
        text: "You have grown. A perk waits with your gear, and you can change it whenever you like.",
        is_due: gear::has_unchosen_perk,
    },
    Tip {
        id: "abilities",
        text: "You have learnt a second ability. It waits with your gear. You can take only one down with you.",
        is_due: |profile| profile.abilities.iter().filter(|it| it.level <= profile.character.level).count() > 1,
    },
    Tip {
        id: "bounty",
        text: "The Reeve owes you for a bounty. His board is south of the square.",
        is_due: |profile| profile.market.bounties.iter().any(BountyCard::is_claimable),
    },
    Tip {
        id: "belt",
        text: "Never go down with an empty belt. The Trader, under the striped awning, sells potions.",
        is_due: |profile| {
            let mut potions = profile.market.wares.iter().filter(|ware| matches!(ware.goods, Goods::Potion { .. }));
            profile.potions == 0 && potions.any(|ware| profile.crux.saturating_add(profile.bank) >= ware.price.into())
        },
    },
    Tip {
        id: "bank",
        text: "A death takes part of your purse, and nothing from the Trader's bank. Think on that.",
        is_due: |profile| profile.crux >= BANK_TIP_MIN_CRUX && profile.bank == 0,
    },
    Tip {
        id: "core",
        text: "A Core! With that I can open the Empowered portal. Rivals hunt there, so wear your best.",
        is_due: |profile| can_open_portal_with(profile, Currency::Core),
    },
    Tip {
        id: "deeper",
        text: "You have Aether enough for a deeper way. Wear uncommon gear, and fill your belt first.",
        is_due: |profile| can_open_portal_with(profile, Currency::Aether),
    },
    Tip {
        id: "elsewhere",
        text: "Go down again, for Aether. Or risk no gear: the Tower is north-east, the arena's tent south-east.",
        is_due: |_| true,
    },
];

/// Returns the id of every tip.
pub(crate) fn tip_ids() -> impl Iterator<Item = &'static str> {
    TIPS.iter().map(|tip| tip.id)
}

pub(crate) fn is_new_character(profile: &Profile) -> bool {
    profile.character.level == 1 && profile.experience.current == 0
}

fn can_open_portal_with(profile: &Profile, currency: Currency) -> bool {
    profile
        .portals
        .iter()
        .any(|portal| portal.blocker.is_none() && portal.cost.is_some_and(|it| it.currency == currency))
}

/// Returns the highest-priority tip that applies, which the Portal Keeper says when spoken to.
pub(crate) fn current_tip(profile: &Profile) -> &'static Tip {
    TIPS.iter().find(|tip| (tip.is_due)(profile)).unwrap_or(&TIPS[0])
}

/// The banner that shows tips unprompted. Each tip appears only once, and at most one appears each time that the player
/// returns to the town view.
#[derive(Default)]
pub(crate) struct TipBanner {
    showing: Option<&'static Tip>,
    /// The time since the player returned to the town view. It stops while another prompt hides the banner.
    age_ms: u32,
}

impl TipBanner {
    /// Advances the banner's timer. `is_hidden` pauses it while another prompt occupies its space.
    pub fn update(&mut self, context: &mut Context, is_hidden: bool) {
        let Some(profile) = context.session.profile.as_ref().filter(|_| !is_hidden) else { return };
        let before = self.age_ms;
        let settings = &mut context.saves.settings;
        self.age_ms = before.saturating_add(context.elapsed_ms);
        if (before..self.age_ms).contains(&BANNER_DELAY_MS) {
            let due = TIPS.iter().filter(|tip| (tip.is_due)(profile));
            self.showing =
                due.take(if is_new_character(profile) { 1 } else { usize::MAX }).find(|it| !settings.has_learnt(it.id));
            if self.showing.is_some() {
                context.sound.play(Sound::Notice);
            }
        }
        if let Some(tip) = self.showing.take_if(|_| self.age_ms > BANNER_DELAY_MS + BANNER_DURATION_MS) {
            settings.learnt.push(tip.id.into());
        }
    }

    /// Resets the banner when the player opens another screen. The tip that was showing counts as seen.
    pub fn dismiss(&mut self, context: &mut Context) {
        context.saves.settings.learnt.extend(std::mem::take(self).showing.map(|tip| tip.id.into()));
    }

    pub fn is_showing(&self) -> bool {
        self.showing.is_some()
    }

    pub fn draw(&self, ui: &mut Painter) {
        if let Some(tip) = self.showing {
            talk::draw_banner(ui, BANNER, [PORTAL_KEEPER_ART, "Portal Keeper", tip.text]);
        }
    }
}
