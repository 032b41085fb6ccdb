//! The Tower: its screens, and the side view of a battle.

mod screens;
pub(crate) mod state;
pub mod view;

use protocol::{Channel, Currency};

pub use self::screens::BattleScreen;
use self::screens::{LandingScreen, Stable, TowerMenu, squad_invitations};
use self::state::TowerState;
use super::mode::{CharacterSummary, ChatChannel, ChatSetup, ClientMode, HelpPage, Phrases, TownInvitation};
use crate::net::session::{ModeState, Session};
use crate::screens::town::vendors::TownScreen;
use crate::screens::{Context, Route, ScreenId};
use crate::ui::Dialog;

const HELP: HelpPage = HelpPage {
    label: "Tower",
    rules: [
        (
            "icon.paw",
            "Your three animals attack as one. The one with the flag leads: every few attacks, it uses its own move.",
        ),
        (
            "icon.defence",
            "A foe's orange bar fills as it winds up. Guard just before it is full, and little gets through.",
        ),
        (
            "icon.heart",
            "Wounds carry over until a safe floor. Orbs heal and staffs raise the fallen, in a fight or after.",
        ),
        (
            "icon.boss",
            "Every tenth floor has a boss with a trick. Heed the hint below it. Lose, and the shop will explain.",
        ),
        ("icon.token", "A wipe costs floors, and never gear. Tokens train animals. Cages and crates hold rarer ones."),
    ],
};

const SQUAD_PHRASES: Phrases =
    ["Ready!", "Wait for me", "Heal me!", "Raise me!", "Potion?", "Yes", "No", "Well fought"];
const CHANNEL_PHRASES: Phrases =
    [".tower", ".tower help", ".tower status", ".tower stats", "Hello!", "Squad up?", "Good luck", "Thanks!"];

const TOWN_SCREENS: &[TownScreen] = &[
    TownScreen { id: ScreenId::Tower, open: |keeper, _| Box::new(TowerMenu::at_entrance(&keeper.greeting)) },
    TownScreen { id: ScreenId::Stable, open: |_, _| Box::new(Stable::default()) },
];

pub(super) struct TowerMode;

impl ClientMode for TowerMode {
    fn new_state(&self) -> Box<dyn ModeState> {
        Box::new(TowerState::default())
    }

    fn is_active(&self, session: &Session) -> bool {
        session.landing().is_some() || session.battle().is_some()
    }

    fn route(&self, session: &Session) -> Option<Route> {
        if let Some(battle) = session.battle() {
            Some(
                Route::new(ScreenId::Battle, |context| Box::new(BattleScreen::new(context)))
                    .at_stage(battle.card.floor),
            )
        } else {
            session.landing().map(|_| Route::new(ScreenId::Landing, |_| Box::new(LandingScreen::default())))
        }
    }

    fn help_page(&self) -> &'static HelpPage {
        &HELP
    }

    fn town_screens(&self) -> &'static [TownScreen] {
        TOWN_SCREENS
    }

    fn town_invitation<'a>(&self, context: &'a Context) -> Option<TownInvitation<'a>> {
        let invitation = squad_invitations(context).next()?;
        Some(TownInvitation { directions: "North-east, at the Tower:", host: &invitation.host })
    }

    fn character_summary<'a>(&self, session: &'a Session) -> Option<CharacterSummary<'a>> {
        let tower = session.tower();
        Some(CharacterSummary {
            badge: &tower.record.badge,
            currency: Currency::Token,
            currency_label: "Tower Tokens",
            balance: tower.tokens,
        })
    }

    fn chat_channel(&self) -> Option<ChatChannel> {
        Some(ChatChannel {
            channel: Channel::Tower,
            label: "Tower",
            keyboard_title: "To the Tower",
            phrases: Some(&CHANNEL_PHRASES),
        })
    }

    fn chat_setup(&self, session: &Session) -> Option<ChatSetup> {
        let squad = session.tower().climbs.iter().find(|climb| !climb.is_solo);
        let channel = if squad.is_some_and(|squad| squad.members.len() > 1) { Channel::Team } else { Channel::Tower };
        self.is_active(session).then_some(ChatSetup { channel, phrases: Some(&SQUAD_PHRASES) })
    }

    fn place_name<'a>(&self, session: &'a Session) -> Option<&'a str> {
        Some(&session.landing()?.scenery.name)
    }

    fn give_up_dialog(&self) -> Dialog {
        Dialog::new(
            "Give up?",
            "Your animals all fall. Unless a friend fights on, that is a wipe.",
            "Fight on",
            "Give up",
        )
    }

    fn leave_dialog(&self, session: &Session) -> Option<Dialog> {
        let text = if session.is_offline() {
            "This fight will be undone, and you go on from the floor below."
        } else {
            "A squad fights on without you. Alone, you have 15 seconds before you are sent to your checkpoint."
        };
        session.battle().map(|_| Dialog::new("Leave in mid-fight?", text, "Stay", "Leave"))
    }
}
