//! The help screen: the controls, the general rules, and each mode's rules.

use super::{Context, Screen, ScreenId, Transition};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::mode::HelpPage;
use crate::modes::registry::{MODES, active_mode};
use crate::net::session::Session;
use crate::ui::{Painter, Tabs, TextStyle, button_hints};

const BUTTONS: [(Button, &str); 11] = [
    (Button::Up, "Move"),
    (Button::A, "Attack; hold for a combo. Use, when it is quiet"),
    (Button::B, "Dodge. Twice quickly: your movement skill"),
    (Button::X, "Drink a potion, or use what you have picked"),
    (Button::Y, "Your ability"),
    (Button::L1, "Tap to pick from your belt. Hold to keep facing"),
    (Button::R1, "Pick up, use or search, even in a fight"),
    (Button::L2, "Map"),
    (Button::R2, "Pings and chat"),
    (Button::Select, "Gear and boons. Hold in an exit to extract"),
    (Button::Start, "Menu"),
];

const RUN_RULES: HelpPage = HelpPage {
    label: "Runs",
    rules: [
        ("icon.chest", "Chests hold gear, Crux and Aether. None of it is yours until you are out."),
        (
            "icon.exit",
            "Exits are rings of stones. Some want a key, a toll or a lever. Extracting draws foes, and a blow stops it.",
        ),
        ("icon.attack", "The floor turns red before an enemy strikes. Step out, or dodge through."),
        ("icon.skull", "Die, or let the clock run out, and you lose your gear, your loot and part of your purse."),
        ("icon.star", "Your level and your stash are always safe, and the starter kit is free."),
    ],
};

const COLLAPSE: HelpPage = HelpPage {
    label: "Clock",
    rules: [
        ("icon.sealed", "The dungeon worsens in four stages, marked under the clock. Each unseals richer chests."),
        ("icon.patrol", "First, patrols walk the corridors, and cleared rooms fill again."),
        ("icon.hunter", "Then a hunter tracks the richest hero. You can outrun it, or kill it and bear its curse."),
        ("icon.cave_in", "Then rooms crack and fall, and exits close. A blue light leads to the last exit."),
        ("icon.stairs", "Beyond the Unstable portal, stairs lead to a richer level. The clock runs on."),
    ],
};

const BUILDS: HelpPage = HelpPage {
    label: "Build",
    rules: [
        ("icon.attack", "Your weapon decides your attack. Keep attacking, and the combo ends in a finisher."),
        ("icon.star", "A star marks the weapons that your class favours. They hit harder in your hands."),
        ("icon.perk", "Your class has three abilities. Choose one with your gear, in town."),
        ("icon.boon", "Shrines, elites and stairs offer boons, which last one run. Several of a family add a bonus."),
        ("icon.bag", "Bombs, maps and smoke are found or bought. They hang on your belt, behind the potions."),
    ],
};

const FEATURES: HelpPage = HelpPage {
    label: "Finds",
    rules: [
        ("icon.boss", "A boss guards the best chest, in a far corner. In a paid portal it also holds an Aether Core."),
        ("icon.vault", "Another corner is a locked vault. Its key lies under an elite: a foe in a glowing ring."),
        ("icon.shrine", "A shrine offers a boon, once to each hero. Altars, wells and cursed chests name their price."),
        ("icon.compactor", "A Dungeon Compactor pays more than the town's. Its Crux must still be carried out."),
        ("icon.burn", "A dodge puts out fire, and a potion cures poison. The Chronicler explains every stat."),
    ],
};

const PARTY: HelpPage = HelpPage {
    label: "Party",
    rules: [
        ("icon.party", "A party of up to four takes portals together. Each member agrees, and pays, for themselves."),
        ("mark.downed", "In PvE you are downed before you die, once a run. A teammate can help you up."),
        ("icon.rescue", "Search a fallen teammate in PvE and extract, and what you carried goes back to them."),
        (
            "icon.swords",
            "In PvPvE a solid green diamond is a teammate, and a hollow red one a rival. Any corpse is anyone's.",
        ),
        ("icon.link", "If your connection drops, your hero stands guard for a minute while the game brings you back."),
    ],
};

const TOWN: HelpPage = HelpPage {
    label: "Town",
    rules: [
        ("icon.quest", "The journal, on X, says what to do next. Talk to a keeper who has a mark, with Y."),
        ("icon.bag", "The stash is west of the portal. What you leave in it is safe, and what you wear is not."),
        (
            "icon.potion",
            "The Trader sells potions, gear and daily rarities, and keeps the bank, which no death touches.",
        ),
        ("icon.compactor", "The Scrapper turns spare gear into Crux and Aether. The Smith fills augment slots."),
        ("icon.scroll", "The Reeve pays for bounties. The Quartermaster builds up the town, for Crux."),
    ],
};

#[derive(Clone, Copy)]
enum Page {
    Buttons,
    Rules(&'static HelpPage),
}

pub(super) struct Help(Tabs<Page>);

impl Help {
    /// Opens on the page of the mode being played, or else on the buttons.
    pub fn new(session: &Session) -> Self {
        let rules = [&RUN_RULES, &FEATURES, &COLLAPSE, &BUILDS, &PARTY, &TOWN]
            .into_iter()
            .chain(MODES.iter().map(|mode| mode.help_page()));
        let mut pages = vec![(Page::Buttons, "Keys")];
        pages.extend(rules.map(|page| (Page::Rules(page), page.label)));
        let wanted = active_mode(session).map(|mode| mode.help_page().label);
        let selected = pages.iter().position(|&(_, label)| Some(label) == wanted).unwrap_or(0);
        Self(Tabs::new(&pages, selected))
    }
}

impl Screen for Help {
    fn id(&self) -> ScreenId {
        ScreenId::Help
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.0.update(&context.input, &mut context.sound);
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        self.0.draw(ui);
        let inside = ui.panel(Rect::centred(50, 636, 394));
        match self.0.page() {
            Page::Buttons => {
                for (y, (button, text)) in (inside.y + 12..).step_by(32).zip(BUTTONS) {
                    let button = context.saves.settings.buttons.bound_button(button);
                    button_hints::draw_glyph(
                        ui,
                        (inside.x + 44 - button_hints::glyph_width(ui, button) / 2) & !1,
                        y,
                        button,
                    );
                    ui.text(inside.x + 100, y, TextStyle::PLAIN, text);
                }
            }
            Page::Rules(page) => draw_rules(ui, inside, page),
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back")]);
    }
}

fn draw_rules(ui: &mut Painter, inside: Rect, page: &HelpPage) {
    for (y, (icon, text)) in (inside.y + 16..).step_by(72).zip(page.rules) {
        ui.sprite_frame(inside.x + 6, y, ui.atlas.sprite(icon).nth(0), 4);
        ui.paragraph(Rect::new(inside.x + 58, y, inside.width - 58, 66), TextStyle::PLAIN, text);
    }
}
