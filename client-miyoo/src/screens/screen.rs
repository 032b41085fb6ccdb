//! What a screen is, and what it is given.

use std::fmt;

use clap::ValueEnum;
use protocol::{CharacterCard, ChatLine, ClientMessage, Request};
use serde::Serialize;

use crate::audio::Soundtrack;
use crate::booth::Booth;
use crate::field::Field;
use crate::finder::Finder;
use crate::network::Target;
use crate::pad::Pad;
use crate::saves::Saves;
use crate::session::{Session, Tiding};
use crate::theatre::Theatre;
use crate::ui::{Dialog, Painter, Toasts, colour};

/// As scripts know them. Names are only ever added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Name {
    Title,
    Address,
    Connecting,
    Trust,
    Error,
    Characters,
    Create,
    Hub,
    Talk,
    Stash,
    Portal,
    Dungeon,
    Bag,
    Map,
    Pause,
    Settings,
    Help,
    Result,
    Find,
    Login,
    Password,
    Entry,
    Call,
    Queue,
    People,
    Gift,
    Chat,
    Mute,
    Loot,
    Compactor,
    Trader,
    Forge,
    Bounties,
    Codex,
    Tower,
    Stable,
    Armoury,
    Shop,
    Crates,
    Records,
    Squad,
    Landing,
    Battle,
    Arena,
    Lobby,
    Candy,
    History,
    Buttons,
    Losses,
    LoggedOut,
    Edit,
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |name| formatter.write_str(name.get_name()))
    }
}

/// All that outlasts a screen.
pub struct Context {
    pub pad: Pad,
    /// The letter from a real keyboard or a script that this update delivers, if any.
    pub typed: String,
    /// Zero in an update that delivers input.
    pub elapsed_ms: u32,
    /// Whether a resumed offline match is standing still until the player presses a button.
    pub awaits_press: bool,
    pub saves: Saves,
    pub session: Session,
    pub finder: Finder,
    pub field: Field,
    pub theatre: Theatre,
    pub booth: Booth,
    pub sound: Soundtrack,
    pub toasts: Toasts,
    /// The last address typed, so that a slip can be mended.
    pub address: String,
}

impl Context {
    /// Whether the player has confirmed, with its sound.
    pub fn confirms(&mut self) -> bool {
        self.pad.confirms().then(|| self.sound.play("menu_confirm")).is_some()
    }

    /// Whether the player has gone back, with its sound.
    pub fn cancels(&mut self) -> bool {
        self.pad.cancels().then(|| self.sound.play("menu_cancel")).is_some()
    }

    pub fn refuse(&mut self, reason: &str) {
        self.toasts.complain(reason);
        self.sound.play("menu_deny");
    }

    /// Whether the last request has just been granted. A refusal is shown.
    pub fn is_granted(&mut self) -> bool {
        self.session.take_answer().is_some_and(|answer| answer.inspect_err(|reason| self.refuse(reason)).is_ok())
    }

    /// Gives the buttons to a question, if one is up, and makes its request on a yes. Returns whether one was up.
    pub fn put(&mut self, question: &mut Option<(Request, Dialog)>) -> bool {
        let Some((_, dialog)) = question else { return false };
        let answer = dialog.update(&self.pad, &mut self.sound);
        if let (Some((request, _)), Some(true)) = (question.take_if(|_| answer.is_some()), answer) {
            self.session.ask(request);
        }
        true
    }

    /// Shows and sounds what has come from other players, unless they are muted.
    pub fn announce_tidings(&mut self, screen: Name) {
        for tiding in self.session.tidings.drain(..) {
            match tiding {
                Tiding::Chat(ChatLine { speaker, .. })
                | Tiding::Invitation(speaker)
                | Tiding::TowerInvitation(speaker)
                    if self.saves.settings.is_muted(&speaker) => {}
                Tiding::Chat(ChatLine { channel, speaker, text }) => {
                    if screen != Name::Chat {
                        self.toasts.say(&format!("{speaker}: {text}"), Some(colour::of_channel(channel)));
                    }
                    self.sound.play("chat");
                }
                Tiding::Invitation(host) => {
                    // These two screens show invitations by themselves.
                    if !matches!(screen, Name::Hub | Name::People) {
                        self.toasts.say(
                            &format!("{host} asks you into a party. Answer under People, in town."),
                            Some(colour::GOLD),
                        );
                    }
                    self.sound.play("invite");
                }
                Tiding::TowerInvitation(host) => {
                    self.toasts
                        .say(&format!("{host} asks you into a squad. Answer at the Tower's gate."), Some(colour::GOLD));
                    self.sound.play("invite");
                }
                Tiding::Notice { text, sound } => {
                    self.toasts.say(&text, (sound == "menu_deny").then_some(colour::CORAL));
                    self.sound.play(&sound);
                }
            }
        }
    }

    /// Those who have asked the player into a party, and are not muted.
    pub fn invitations(&self) -> impl Iterator<Item = &CharacterCard> {
        self.session.company.invitations.iter().filter(|host| !self.saves.settings.is_muted(&host.name))
    }

    /// The same for a Tower squad, each with its code.
    pub fn tower_invitations(&self) -> impl Iterator<Item = &(String, String)> {
        self.session.tower.invitations.iter().filter(|(host, _)| !self.saves.settings.is_muted(host))
    }

    pub fn toggle_mute(&mut self, name: &str) {
        let muted = &mut self.saves.settings.muted;
        if muted.extract_if(.., |muted| muted == name).count() == 0 {
            muted.push(name.into());
        }
        self.saves.store();
        self.sound.play("menu_confirm");
    }

    /// The buttons of a result: on, or while the link is down, back to the title.
    pub fn dismiss_a_result(&mut self) {
        if self.confirms() {
            self.session.send(&ClientMessage::Dismiss);
        } else if self.session.outage.is_some() && self.cancels() {
            self.disconnect();
        }
    }

    pub fn connect(&mut self, target: Target) {
        self.session = Session::new(target);
    }

    /// Back to the title.
    pub fn disconnect(&mut self) {
        self.session.quit();
        self.session = Session::default();
    }
}

/// Where a screen leads. The bottom screen is not chosen by another: it follows the session's phase.
pub enum Step {
    Stay,
    Open(Box<dyn Screen>),
    Close,
    Quit,
}

impl Step {
    pub fn open(screen: impl Screen + 'static) -> Self {
        Self::Open(Box::new(screen))
    }

    pub fn close_if(done: bool) -> Self {
        if done { Self::Close } else { Self::Stay }
    }
}

/// Only the top screen is updated and drawn, over the world or the title's picture.
pub trait Screen {
    fn name(&self) -> Name;

    /// Called for each press, repeat or typed letter, with the session as it was drawn; and then with none, once the
    /// server has been heard, to let the frame's time pass.
    fn update(&mut self, context: &mut Context) -> Step;

    fn draw(&self, ui: &mut Painter, context: &Context);

    /// For a screen that shows the world: the top of the prompts in its lower left corner.
    fn prompts(&self) -> Option<i32> {
        None
    }

    /// Whether it has a question up, which nothing should cover.
    fn is_asking(&self) -> bool {
        false
    }

    /// Whether an on-screen keyboard is open.
    fn is_typing(&self) -> bool {
        false
    }

    /// Whether an offline run stands still while this screen, or one opened from it, is up.
    fn pauses(&self) -> bool {
        false
    }
}
