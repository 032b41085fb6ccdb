//! The screen that takes the player through an update: the offer, the download, and the restart.

use std::sync::mpsc::{Receiver, TryRecvError};

use protocol::Gauge;

use super::offer::{BYTES_PER_MB, offer_dialog};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::{Phase, Session, UpdatePhase};
use crate::net::transport::{Address, ServerTarget};
use crate::net::updater::{InstallEvent, Offer, PendingOffer, Rejoin, SavedRunPolicy};
use crate::screens::start::connecting::draw_loading_dots;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{AETHER, ASH, CORAL, GOLD, LIME, SILVER};
use crate::ui::{Dialog, LINE_HEIGHT, Painter, TextStyle, button_hints};

/// How long the finished bar is shown before the restart.
const RESTART_DELAY_MS: u32 = 1200;

pub(crate) struct UpdateScreen {
    server: Address,
    stage: Stage,
}

enum Stage {
    /// The server is being asked for the version that it needs. `mismatch` tells the player why they cannot join.
    Checking {
        pending: PendingOffer,
        mismatch: String,
    },
    Offered(Offer, Dialog),
    SavedRun(Offer, Dialog),
    Installing(Installation),
}

struct Installation {
    offer: Offer,
    events: Receiver<InstallEvent>,
    latest: InstallEvent,
    progress: Gauge<u64>,
    /// The time since the installation was completed.
    installed_ms: u32,
}

impl UpdateScreen {
    /// Creates the screen for a session whose update is required or accepted.
    pub fn new(context: &mut Context) -> Self {
        let Session { phase, target: ServerTarget::Server(server), .. } = &context.session else {
            unreachable!("only a remote server offers an update")
        };
        let server = server.clone();
        let stage = match phase {
            Phase::Updating(UpdatePhase::Required(mismatch)) => {
                Stage::Checking { pending: context.updater.check(&server), mismatch: mismatch.clone() }
            }
            Phase::Updating(UpdatePhase::Accepted(offer)) => {
                start_install(&server, offer.clone(), SavedRunPolicy::Stop, context)
            }
            _ => unreachable!("there is no update to install"),
        };
        Self { server, stage }
    }
}

fn start_install(server: &Address, offer: Offer, saved_run: SavedRunPolicy, context: &mut Context) -> Stage {
    Stage::Installing(Installation {
        events: context.updater.install(server, &offer, saved_run),
        progress: Gauge::new(0, offer.manifest.total_bytes()),
        offer,
        latest: InstallEvent::Preparing,
        installed_ms: 0,
    })
}

fn saved_run_dialog() -> Dialog {
    let text = "The new version may be unable to resume it.\nFinish it, or leave it now and keep your bag.";
    Dialog::new("You have a saved offline run", text, "Finish it first", "Extract and update")
}

impl Screen for UpdateScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Update
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_WAITS | ScreenFlags::IGNORES_EARLY_CONFIRM
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        match &mut self.stage {
            Stage::Checking { pending, mismatch } => match pending.try_recv() {
                Ok(Ok(offer)) => {
                    context.sound.play(Sound::Notice);
                    self.stage = Stage::Offered(offer.clone(), offer_dialog(&offer, true));
                }
                Ok(Err(no_offer)) => context.session.fail(format!("{mismatch}\n{}", no_offer.reason)),
                Err(TryRecvError::Disconnected) => context.session.fail(mismatch.clone()),
                Err(TryRecvError::Empty) if context.cancels() => context.session.quit(),
                Err(TryRecvError::Empty) => {}
            },
            Stage::Offered(offer, dialog) => match dialog.update(&context.input, &mut context.sound) {
                Some(true) => self.stage = start_install(&self.server, offer.clone(), SavedRunPolicy::Stop, context),
                Some(false) => context.session.quit(),
                None => {}
            },
            Stage::SavedRun(offer, dialog) => match dialog.update(&context.input, &mut context.sound) {
                Some(true) => self.stage = start_install(&self.server, offer.clone(), SavedRunPolicy::Extract, context),
                Some(false) if context.input.cancels() => context.session.quit(),
                Some(false) => context.session.connect(ServerTarget::Offline),
                None => {}
            },
            Stage::Installing(installation) => {
                installation.update(context);
                if installation.latest == InstallEvent::FoundSavedRun {
                    self.stage = Stage::SavedRun(installation.offer.clone(), saved_run_dialog());
                } else if installation.installed_ms >= RESTART_DELAY_MS {
                    let character = context.session.profile.as_ref().map(|profile| profile.character.name.clone());
                    context.restart = Some(Rejoin { server: self.server.to_string(), character });
                    return Transition::Quit;
                }
            }
        }
        Transition::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        match &self.stage {
            Stage::Checking { .. } => {
                let inside = ui.panel(Rect::centred(180, 480, 110));
                ui.text(inside.centre_x(), inside.y + 14, TextStyle::PLAIN.centred(), "Looking for an update");
                draw_loading_dots(ui, inside.centre_x(), inside.bottom() - 18);
                button_hints::draw_bar(ui, &[(Button::B, "Cancel")]);
            }
            Stage::Offered(_, dialog) | Stage::SavedRun(_, dialog) => dialog.draw(ui),
            Stage::Installing(installation) => installation.draw(ui),
        }
    }

    fn draw_overlay(&self, ui: &mut Painter, context: &Context) {
        context.draw_battery(ui);
    }
}

impl BaseScreen for UpdateScreen {
    fn must_stay_awake(&self, _: &Session) -> bool {
        // A server that stays away must not drain the battery.
        matches!(&self.stage, Stage::Installing(it) if !matches!(it.latest, InstallEvent::Interrupted(_)))
    }
}

impl Installation {
    fn update(&mut self, context: &mut Context) {
        while !matches!(self.latest, InstallEvent::Installed | InstallEvent::FoundSavedRun | InstallEvent::Failed(_)) {
            self.latest = match self.events.try_recv() {
                Ok(event) => event,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => InstallEvent::Failed("The update stopped. The log says why.".into()),
            };
            match &self.latest {
                InstallEvent::Downloading(progress) => self.progress = *progress,
                InstallEvent::Failed(reason) => context.session.fail(format!("{reason}\nThe game is unchanged.")),
                InstallEvent::Installed => context.sound.play(Sound::LevelUp),
                _ => {}
            }
        }
        if self.latest == InstallEvent::Installed {
            self.installed_ms += context.elapsed_ms;
        } else if self.can_stop() && context.cancels() {
            context.session.quit();
        }
    }

    /// Whether the player may leave. In the other stages the updater has the offline world open.
    fn can_stop(&self) -> bool {
        matches!(self.latest, InstallEvent::Downloading(_) | InstallEvent::Interrupted(_))
    }

    fn draw(&self, ui: &mut Painter) {
        let inside = ui.panel(Rect::centred(120, 520, 220));
        let title = format_args!("Updating to {}", self.offer.manifest.version);
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), title);

        let (status, colour) = match self.latest {
            InstallEvent::Downloading(_) => ("Downloading", AETHER),
            InstallEvent::Interrupted(_) => ("Reconnecting", CORAL),
            InstallEvent::Verifying => ("Checking", AETHER),
            InstallEvent::Installed => ("Restarting", LIME),
            InstallEvent::Failed(_) => ("Stopped", CORAL),
            _ => ("Preparing", AETHER),
        };
        let Gauge { current, max } = self.progress;
        let [received_mb, total_mb] = [current, max].map(|bytes| bytes as f32 / BYTES_PER_MB);
        let row = inside.y + 48;
        ui.text(inside.x, row, TextStyle::new(colour), status);
        ui.text(
            inside.right(),
            row,
            TextStyle::new(SILVER).right(),
            format_args!("{received_mb:.1} / {total_mb:.1} MB"),
        );
        let kilobytes = Gauge::new((current / 1000) as u32, (max / 1000) as u32);
        ui.bar(Rect::new(inside.x, row + LINE_HEIGHT + 6, inside.width, 22), kilobytes, colour);

        let note = match &self.latest {
            InstallEvent::Interrupted(reason) => reason,
            InstallEvent::Installed => "The new version is installed.",
            InstallEvent::Downloading(_) => "It is safe to stop or switch off.\nThe download will go on from here.",
            InstallEvent::Failed(_) => "",
            _ => "This takes a few seconds.",
        };
        ui.paragraph(inside.inset_top(116), TextStyle::new(ASH).centred(), note);
        button_hints::draw_bar(ui, &[(Button::B, if self.can_stop() { "Stop" } else { "" })]);
    }
}
