//! The `Screen` trait, screen ids and transitions, and the `Context` that all screens share.

use std::fmt;

use clap::ValueEnum;
use protocol::{CharacterCard, ChatLine, ClientMessage, NoticeKind, Request};
use serde::Serialize;

use crate::audio::{AudioQueue, Sound};
use crate::input::state::InputState;
use crate::modes::candy::view::CandyClient;
use crate::modes::tower::view::BattleView;
use crate::net::discovery::ServerDiscovery;
use crate::net::session::{Notification, Session};
use crate::net::transport::ServerTarget;
use crate::saves::Saves;
use crate::ui::{Dialog, Painter, Toasts, colour};
use crate::world::ClientWorld;

/// Identifies a screen. Scripts use these names, so variants may be added but never renamed or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum ScreenId {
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

impl fmt::Display for ScreenId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |name| formatter.write_str(name.get_name()))
    }
}

/// The client state that all screens share, and that outlives them.
pub struct Context {
    pub input: InputState,
    /// The character that this update delivers from a physical keyboard or a script, if any.
    pub typed: String,
    /// The time since the previous frame. It is zero in an update that delivers input.
    pub elapsed_ms: u32,
    /// Whether a resumed offline match is paused until the player presses a button.
    pub is_waiting_to_resume: bool,
    pub saves: Saves,
    pub session: Session,
    pub discovery: ServerDiscovery,
    pub world: ClientWorld,
    pub battle_view: BattleView,
    pub candy: CandyClient,
    pub sound: AudioQueue,
    pub toasts: Toasts,
    /// The server address that was last typed, kept so that a typo can be corrected.
    pub last_address: String,
}

impl Context {
    /// Returns whether the player pressed confirm, and plays its sound if so.
    pub fn confirms(&mut self) -> bool {
        self.input.confirms().then(|| self.sound.play(Sound::MenuConfirm)).is_some()
    }

    /// Returns whether the player pressed back, and plays its sound if so.
    pub fn cancels(&mut self) -> bool {
        self.input.cancels().then(|| self.sound.play(Sound::MenuCancel)).is_some()
    }

    /// Shows an error toast and plays the error sound.
    pub fn show_error(&mut self, reason: &str) {
        self.toasts.error(reason);
        self.sound.play(Sound::MenuDeny);
    }

    /// Takes the server's reply to the pending request, if it has arrived, and returns whether the request was granted.
    /// A refusal is shown as an error.
    pub fn poll_granted(&mut self) -> bool {
        self.session.take_answer().is_some_and(|answer| answer.inspect_err(|reason| self.show_error(reason)).is_ok())
    }

    /// Passes input to the confirmation dialog, if there is one, and sends its request on "yes". Returns whether there
    /// was a dialog, in which case the caller should ignore this input.
    pub fn confirm_request(&mut self, confirmation: &mut Option<(Request, Dialog)>) -> bool {
        let Some((_, dialog)) = confirmation else { return false };
        let answer = dialog.update(&self.input, &mut self.sound);
        if let (Some((request, _)), Some(true)) = (confirmation.take_if(|_| answer.is_some()), answer) {
            self.session.request(request);
        }
        true
    }

    /// Shows toasts and plays sounds for new chat, invitations and notices. Muted players are ignored.
    pub fn show_notifications(&mut self, screen: ScreenId) {
        for notification in self.session.notifications.drain(..) {
            match notification {
                Notification::Chat(ChatLine { speaker, .. })
                | Notification::Invitation(speaker)
                | Notification::TowerInvitation(speaker)
                    if self.saves.settings.is_muted(&speaker) => {}
                Notification::Chat(ChatLine { channel, speaker, text }) => {
                    if screen != ScreenId::Chat {
                        self.toasts.show(&format!("{speaker}: {text}"), Some(colour::of_channel(channel)));
                    }
                    self.sound.play(Sound::Chat);
                }
                Notification::Invitation(host) => {
                    // These two screens display invitations themselves.
                    if !matches!(screen, ScreenId::Hub | ScreenId::People) {
                        self.toasts.show(
                            &format!("{host} asks you into a party. Answer under People, in town."),
                            Some(colour::GOLD),
                        );
                    }
                    self.sound.play(Sound::Invite);
                }
                Notification::TowerInvitation(host) => {
                    self.toasts.show(
                        &format!("{host} asks you into a squad. Answer at the Tower's gate."),
                        Some(colour::GOLD),
                    );
                    self.sound.play(Sound::Invite);
                }
                Notification::Notice { text, kind } => {
                    self.toasts.show(&text, (kind == NoticeKind::Refusal).then_some(colour::CORAL));
                    self.sound.play(kind.sound());
                }
            }
        }
    }

    /// Returns the unmuted players who have invited this player to a party.
    pub fn invitations(&self) -> impl Iterator<Item = &CharacterCard> {
        self.session.social.invitations.iter().filter(|host| !self.saves.settings.is_muted(&host.name))
    }

    /// Returns the Tower squad invitations from unmuted players, as (host's name, squad code).
    pub fn tower_invitations(&self) -> impl Iterator<Item = &(String, String)> {
        self.session.tower().invitations.iter().filter(|(host, _)| !self.saves.settings.is_muted(host))
    }

    pub fn toggle_mute(&mut self, name: &str) {
        let muted = &mut self.saves.settings.muted;
        if muted.extract_if(.., |muted| muted == name).count() == 0 {
            muted.push(name.into());
        }
        self.saves.store();
        self.sound.play(Sound::MenuConfirm);
    }

    /// Handles input on a result screen. Confirm dismisses it; while reconnecting, back returns to the title.
    pub fn handle_result_input(&mut self) {
        if self.confirms() {
            self.session.send(&ClientMessage::DismissReport);
        } else if self.session.outage.is_some() && self.cancels() {
            self.disconnect();
        }
    }

    pub fn connect(&mut self, target: ServerTarget) {
        self.session = Session::new(target);
    }

    /// Ends the session, which returns to the title screen.
    pub fn disconnect(&mut self) {
        self.session.quit();
        self.session = Session::default();
    }
}

/// A change to the screen stack. The bottom screen is never set by a transition: it follows the session's phase.
pub enum Transition {
    Stay,
    Open(Box<dyn Screen>),
    Close,
    Quit,
}

impl Transition {
    pub fn open(screen: impl Screen + 'static) -> Self {
        Self::Open(Box::new(screen))
    }

    pub fn close_if(done: bool) -> Self {
        if done { Self::Close } else { Self::Stay }
    }
}

/// A screen on the stack. Only the top one is updated and drawn, over the world or the title backdrop.
pub trait Screen {
    fn id(&self) -> ScreenId;

    /// Handles input or advances time. Each frame, it is called once for each press, repeat or typed character, with
    /// the session as it was last drawn. It is then called with no input, after the server's messages have been
    /// handled, to advance by the frame's elapsed time.
    fn update(&mut self, context: &mut Context) -> Transition;

    fn draw(&self, ui: &mut Painter, context: &Context);

    /// For a screen that shows the world, returns the top of the prompts in its lower left corner. Toasts go above
    /// that.
    fn prompts_top(&self) -> Option<i32> {
        None
    }

    /// Returns whether a confirmation dialog is open, which nothing should cover.
    fn has_dialog(&self) -> bool {
        false
    }

    /// Returns whether an on-screen keyboard is open.
    fn is_typing(&self) -> bool {
        false
    }

    /// Returns whether an offline run is paused while this screen is on the stack.
    fn pauses_game(&self) -> bool {
        false
    }
}
