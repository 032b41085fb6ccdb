//! The registry of modes: owns their state, and routes mode-specific messages, requests, timers and commits to them.

use std::sync::Arc;

use game::content::Content;
use game::mode::{Commit, Seat};
use protocol::{ArenaOrder, Channel, CharacterId, ClientMessage, Request, RunId, ServerMessage};

use super::arena::Arena;
use super::tower::Tower;
use crate::instance::persistence::{AfterCommit, ModePersistence};
use crate::limits::address::ConnectionPermit;
use crate::refusal::RequestError;
use crate::runtime::state::ServerState;
use crate::services::Services;
use crate::session::phase::{ConnectionRules, Destination, Phase};
use crate::session::request_context::RequestContext;
use crate::settings::Settings;
use crate::social::Social;
use crate::social::hooks::SocialHooks;
use crate::store::tower::{battles, profile, records};
use crate::store::{Activity, StoreError, Tx, arena, runs};

pub(crate) struct Modes {
    tower: Arc<Tower>,
    arena: Arc<Arena>,
}

impl Modes {
    pub fn new(content: &Arc<Content>, settings: &Settings, services: &Services, is_offline: bool) -> Self {
        Self {
            tower: Arc::new(Tower::new(settings, is_offline)),
            arena: Arc::new(Arena::new(content.clone(), settings, services.chains.clone())),
        }
    }

    /// Returns the modes' social hooks, in order of precedence for team chat.
    pub fn social_hooks(&self) -> Vec<Arc<dyn SocialHooks>> {
        vec![self.tower.clone(), self.arena.clone()]
    }

    /// Fires the timers that are due. It is called once per social tick.
    pub async fn tick(&self, server: &ServerState) {
        self.tower.fire_timers(server).await;
    }

    /// Returns where a session must take a character with this activity. If that is the Tower, also registers the
    /// character there.
    pub fn route(&self, server: &ServerState, character: CharacterId, activity: Activity) -> Destination {
        match activity {
            Activity::Town => Destination::Town,
            Activity::Queue => Destination::Queue,
            Activity::Run(run, seat) => Destination::Match { run, seat, rules: ConnectionRules::DEFAULT },
            Activity::Result(report) => Destination::Result(report),
            Activity::Landing(climb) => {
                self.tower.register_climber(&mut server.social.lock(), character, climb);
                Destination::Intermission
            }
            Activity::Battle(climb, run, seat) => {
                self.tower.register_climber(&mut server.social.lock(), character, climb);
                Destination::Match { run, seat, rules: Tower::CONNECTION_RULES }
            }
        }
    }

    /// Handles a mode-specific message, and returns any reply. A message in the wrong phase is ignored.
    pub async fn handle_message(
        &self,
        server: &ServerState,
        permit: &ConnectionPermit,
        me: CharacterId,
        phase: &Phase,
        message: ClientMessage,
    ) -> Result<Option<ServerMessage>, StoreError> {
        Ok(match (message, phase) {
            (ClientMessage::GetLeaderboard, phase) if phase.is_in_town_or_intermission() => {
                Some(ServerMessage::Leaderboard(server.store.call(records::leaderboard).await?))
            }
            (ClientMessage::Arena(order), Phase::Town { .. }) => {
                self.arena.handle_order(server, permit, me, order).await
            }
            _ => None,
        })
    }

    /// Routes a request to its mode, or to `RequestContext::handle` if it belongs to none.
    pub async fn handle_request(&self, context: RequestContext<'_>, request: Request) -> Result<(), RequestError> {
        match request {
            Request::Tower(order) => self.tower.handle_order(context, order).await,
            request => context.handle(request).await,
        }
    }

    /// If a chat line is a command, returns a future that executes it and yields the replies to its sender.
    pub fn chat_command(
        &self,
        server: &Arc<ServerState>,
        me: CharacterId,
        channel: Channel,
        text: &str,
    ) -> Option<impl Future<Output = Vec<ServerMessage>> + Send + use<>> {
        self.tower.chat_command(server, me, channel, text)
    }

    /// Returns whether a mode's client sends this message on a timer, so that it does not count as player activity.
    pub fn is_sent_on_timer(message: &ClientMessage) -> bool {
        matches!(message, ClientMessage::Arena(ArenaOrder::Browse) | ClientMessage::GetLeaderboard)
    }

    /// Loads the modes' own profile data, such as the Tower card. It is sent after each profile in town or between
    /// matches.
    pub fn load_cards(tx: &Tx, character: CharacterId) -> Result<Vec<ServerMessage>, StoreError> {
        Ok(vec![ServerMessage::Tower(Box::new(profile::load(tx, character)?))])
    }
}

impl ModePersistence for Modes {
    fn write_commit(&self, tx: &Tx, run: RunId, seat: Seat, commit: &Commit) -> Result<AfterCommit, StoreError> {
        match commit {
            Commit::PotionSpent => runs::spend_potion(tx, run, seat)?,
            Commit::ConsumableSpent(id) => runs::spend_consumable(tx, run, seat, id)?,
            Commit::Sale(item) => runs::sell(tx, run, item)?,
            Commit::Arena(result) => arena::commit_result(tx, run, seat, result)?,
            Commit::Run(result) => {
                let affected = runs::commit_result(tx, run, seat, result)?;
                return Ok(Some(Box::new(move |social: &Social| social.presence.mark_profiles_dirty(&affected))));
            }
            Commit::Battle(result) => return self.tower.commit_battle(tx, run, result),
        }
        Ok(None)
    }

    fn abort_unresumable(&self, tx: &Tx) -> Result<(), StoreError> {
        battles::abort(tx, None)
    }
}
