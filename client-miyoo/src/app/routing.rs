//! Chooses the base screen from the session's phase.

use crate::modes::dungeon::{DungeonScreen, RunResultScreen};
use crate::modes::registry::MODES;
use crate::net::session::{Phase, Session, UpdatePhase};
use crate::screens::start::characters::CharacterSelect;
use crate::screens::start::connecting::{Connecting, ConnectionError, KeyChanged};
use crate::screens::start::create::CreateCharacter;
use crate::screens::start::logged_out::LoggedOut;
use crate::screens::start::losses::DataLossNotice;
use crate::screens::start::title::Title;
use crate::screens::town::hub::Hub;
use crate::screens::town::queue::QueueScreen;
use crate::screens::update::{FirstStart, RolledBack, UpdateScreen};
use crate::screens::{Route, ScreenId};

pub(super) const TITLE: Route = Route::new(ScreenId::Title, |context| Box::new(Title::new(context)));
const CONNECTING: Route = Route::new(ScreenId::Connecting, |_| Box::new(Connecting));
const KEY_CHANGED: Route = Route::new(ScreenId::Trust, |context| Box::new(KeyChanged::new(&context.session.phase)));
const FAILED: Route = Route::new(ScreenId::Error, |_| Box::new(ConnectionError));
const UPDATE: Route = Route::new(ScreenId::Update, |context| Box::new(UpdateScreen::new(context)));
const FIRST_START: Route = Route::new(ScreenId::Update, |_| Box::new(FirstStart::default()));
const ROLLED_BACK: Route = Route::new(ScreenId::Rollback, |_| Box::new(RolledBack));
const DATA_LOSS: Route = Route::new(ScreenId::Losses, |_| Box::new(DataLossNotice::default()));
const LOGGED_OUT: Route = Route::new(ScreenId::LoggedOut, |context| Box::new(LoggedOut::new(&context.session)));
const CHARACTERS: Route = Route::new(ScreenId::Characters, |_| Box::new(CharacterSelect::default()));
const FIRST_CHARACTER: Route = Route::new(ScreenId::Create, |context| Box::new(CreateCharacter::new(&mut context.rng)));
const TOWN: Route = Route::new(ScreenId::Hub, |_| Box::new(Hub::default()));
const QUEUE: Route = Route::new(ScreenId::Queue, |_| Box::new(QueueScreen::default()));
const RUN: Route = Route::new(ScreenId::Dungeon, |_| Box::new(DungeonScreen::default()));
const RUN_RESULT: Route = Route::new(ScreenId::Result, |context| Box::new(RunResultScreen::new(context)));

/// Returns the base screen for the session's state. `current` is the present base screen, `top` is the screen on top of
/// the stack, and `is_auto_selecting` is whether the `--name` character is still to be selected.
pub(super) fn choose(session: &Session, current: Route, top: ScreenId, is_auto_selecting: bool) -> Route {
    let mode_route = || MODES.iter().find_map(|mode| mode.route(session));
    let is_entering_town = is_auto_selecting || session.character().is_some();
    match session.phase {
        _ if !session.local_server.data_losses.is_empty() => DATA_LOSS,
        Phase::Idle => TITLE,
        Phase::Connecting => CONNECTING,
        Phase::Untrusted { .. } => KEY_CHANGED,
        Phase::Failed(_) => FAILED,
        Phase::Updating(UpdatePhase::Required(_) | UpdatePhase::Accepted(_)) => UPDATE,
        Phase::Updating(UpdatePhase::FirstStart) => FIRST_START,
        Phase::Updating(UpdatePhase::RolledBack { .. }) => ROLLED_BACK,
        Phase::CharacterSelect if is_entering_town && matches!(current.id, ScreenId::Connecting | ScreenId::Losses) => {
            current
        }
        // Stay on the creation screen, since creating a first character leads straight to the town.
        Phase::CharacterSelect if top == ScreenId::Create => current,
        Phase::CharacterSelect => match &session.character_list {
            Some(list) if list.logged_out_of.is_some() => LOGGED_OUT,
            Some(list) if !list.characters.is_empty() || !list.deleted.is_empty() => CHARACTERS,
            _ => FIRST_CHARACTER,
        },
        Phase::World if session.in_run() => RUN.at_stage(session.replica().zone().depth),
        Phase::World if current.id == ScreenId::Queue && session.is_entering_run() => QUEUE,
        Phase::World if session.social.queue.as_ref().is_some_and(|queue| queue.has_joined) => QUEUE,
        Phase::World => mode_route().unwrap_or(TOWN),
        Phase::Result(_) => mode_route().unwrap_or(RUN_RESULT),
        Phase::Match(_) | Phase::Intermission(_) => mode_route().unwrap_or(current),
    }
}

/// Whether `route` is a screen between connecting to a server and playing a character.
pub(super) fn is_login(route: Route) -> bool {
    [CONNECTING, DATA_LOSS, CHARACTERS, FIRST_CHARACTER].iter().any(|login| login.id == route.id)
}

/// Whether `route` is the title or the connection error screen, on which the in-process server can be stopped.
pub(super) fn should_disconnect(route: Route) -> bool {
    route.id == TITLE.id || route.id == FAILED.id
}

/// Whether the player is idle enough on `route` to be offered an update.
pub(super) fn allows_update_offer(route: Route) -> bool {
    [CHARACTERS, FIRST_CHARACTER, TOWN].iter().any(|idle| idle.id == route.id)
}

/// Whether this change of screen is the start of a dungeon run, from its queue.
pub(super) fn is_run_start(from: Route, to: Route) -> bool {
    from.id == QUEUE.id && to.id == RUN.id
}
