//! Town tips: the Portal Keeper's suggestions for what to do next.

use protocol::{BountyCard, Currency, Goods, ItemCard, Profile};

use super::{Context, perks, talk};
use crate::scene::Rect;
use crate::ui::colour::{CREAM, GOLD};
use crate::ui::{LINE, Painter, Pen, hints, item};

pub(super) const KEEPER: &str = "portalkeeper";
pub(super) const PLATE: Rect = Rect::centred(hints::BAR.y - 96, 624, 92);
/// The delay before a tip's banner appears, and how long it then stays.
const CALL_MS: (u32, u32) = (700, 8000);
/// The Crux in the purse at which the loss on death makes the bank's fee worth paying.
const FAT_PURSE: u64 = 400;

pub(super) struct Counsel {
    /// The id that the settings file records once the tip has been shown.
    id: &'static str,
    pub words: &'static str,
    is_due: fn(&Profile) -> bool,
}

/// All tips, highest priority first.
const COUNSELS: [Counsel; 10] = [
    Counsel {
        id: "portal",
        words: "Welcome to the Hollow. Try my portal, north of the square. It is free, and you have nothing to lose.",
        is_due: is_new,
    },
    Counsel {
        id: "surplus",
        words: "Your stash will not shut. The Scrapper, south-east of the square, pays for what you can spare.",
        is_due: |profile| profile.stash.len() > profile.stash_size.into(),
    },
    Counsel {
        id: "wear",
        words: "You own better than you wear. Open the stash, west of my portal, and put it on.",
        is_due: |profile| profile.stash.iter().any(|item| is_an_upgrade(item, profile)),
    },
    Counsel {
        id: "perk",
        words: "You have grown. A perk waits with your gear, and you can change it whenever you like.",
        is_due: perks::is_one_waiting,
    },
    Counsel {
        id: "bounty",
        words: "The Reeve owes you for a bounty. His board is south of the square.",
        is_due: |profile| profile.market.bounties.iter().any(BountyCard::is_owed),
    },
    Counsel {
        id: "belt",
        words: "Never go down with an empty belt. The Trader, under the striped awning, sells potions.",
        is_due: |profile| {
            let mut potions = profile.market.wares.iter().filter(|ware| matches!(ware.goods, Goods::Potion { .. }));
            profile.potions == 0 && potions.any(|ware| profile.crux.saturating_add(profile.bank) >= ware.price.into())
        },
    },
    Counsel {
        id: "bank",
        words: "A death takes part of your purse, and nothing from the Trader's bank. Think on that.",
        is_due: |profile| profile.crux >= FAT_PURSE && profile.bank == 0,
    },
    Counsel {
        id: "core",
        words: "A Core! With that I can open the deepest way. Rivals hunt there, so wear your best.",
        is_due: |profile| can_pay(profile, Currency::Core),
    },
    Counsel {
        id: "deeper",
        words: "You have Aether enough for a deeper way. Wear uncommon gear, and fill your belt first.",
        is_due: |profile| can_pay(profile, Currency::Aether),
    },
    Counsel {
        id: "elsewhere",
        words: "Go down again, for Aether. Or risk no gear: the Tower is north-east, the arena's tent south-east.",
        is_due: |_| true,
    },
];

/// Returns the id of every tip.
pub fn counsels() -> impl Iterator<Item = &'static str> {
    COUNSELS.iter().map(|counsel| counsel.id)
}

pub(super) fn is_new(profile: &Profile) -> bool {
    profile.character.level == 1 && profile.experience.0 == 0
}

fn is_an_upgrade(found: &ItemCard, profile: &Profile) -> bool {
    !found.starter && item::in_slot(&profile.worn, found.slot).is_none_or(|worn| worn.power < found.power)
}

fn can_pay(profile: &Profile, currency: Currency) -> bool {
    profile
        .portals
        .iter()
        .any(|portal| portal.barred.is_none() && portal.cost.is_some_and(|it| it.currency == currency))
}

/// Returns the highest-priority tip that applies, which the Portal Keeper says when spoken to.
pub(super) fn of(profile: &Profile) -> &'static Counsel {
    COUNSELS.iter().find(|counsel| (counsel.is_due)(profile)).unwrap_or(&COUNSELS[0])
}

/// The banner that shows tips unprompted. Each tip appears only once, and at most one appears each time that the player
/// returns to the town view.
#[derive(Default)]
pub(super) struct Crier {
    calling: Option<&'static Counsel>,
    /// The time since the player returned to the town view, excluding time spent hidden.
    age_ms: u32,
}

impl Crier {
    /// Advances the banner's timer. `is_hidden` pauses it while another prompt occupies its space.
    pub fn update(&mut self, context: &mut Context, is_hidden: bool) {
        let Some(profile) = context.session.profile.as_ref().filter(|_| !is_hidden) else { return };
        let (before, settings) = (self.age_ms, &mut context.saves.settings);
        self.age_ms = before.saturating_add(context.elapsed_ms);
        if (before..self.age_ms).contains(&CALL_MS.0) {
            let due = COUNSELS.iter().filter(|counsel| (counsel.is_due)(profile));
            self.calling =
                due.take(if is_new(profile) { 1 } else { usize::MAX }).find(|it| !settings.has_learnt(it.id));
            if self.calling.is_some() {
                context.sound.play("notice");
            }
        }
        if let Some(counsel) = self.calling.take_if(|_| self.age_ms > CALL_MS.0 + CALL_MS.1) {
            settings.learnt.push(counsel.id.into());
        }
    }

    /// Resets the banner when the player opens another screen. The tip that was showing counts as seen.
    pub fn hush(&mut self, context: &mut Context) {
        context.saves.settings.learnt.extend(std::mem::take(self).calling.map(|counsel| counsel.id.into()));
    }

    pub fn is_calling(&self) -> bool {
        self.calling.is_some()
    }

    pub fn draw(&self, ui: &mut Painter) {
        let Some(counsel) = self.calling else { return };
        ui.border(PLATE, "ui.focus");
        talk::draw_face(ui, Rect { width: 92, ..PLATE }, KEEPER);
        let words = Rect::new(PLATE.x + 100, PLATE.y + 14, PLATE.width - 108, PLATE.height - 14);
        ui.text(words.x, words.y, Pen::of(GOLD), "Portal Keeper");
        ui.paragraph(words.below(LINE + 2), Pen::of(CREAM), counsel.words);
    }
}
